// Keeps a form from being sent twice, and offers to tick every team that waits for approval.

(() => {
  // The answer to a second tap would replace the one that shows new tokens.
  let sent = false;
  document.addEventListener("submit", (event) => {
    if (sent) event.preventDefault();
    sent = true;
    // The page stays if its request is cancelled.
    setTimeout(() => {
      sent = false;
    }, 3000);
  });

  const tickWaiting = document.getElementById("tick-waiting");
  if (!tickWaiting) return;
  tickWaiting.hidden = false;
  tickWaiting.addEventListener("click", () => {
    for (const box of document.querySelectorAll("[data-waiting]")) {
      box.checked = box.dataset.waiting === "yes";
    }
  });
})();
