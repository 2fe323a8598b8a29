// Keeps the upload form from being sent twice, and refuses a file that is too large before it is sent.

(() => {
  const form = document.getElementById("upload");
  if (!form) return;
  const button = form.querySelector("button");
  const field = form.elements.bot;

  function setSending(sending) {
    button.disabled = sending;
    button.textContent = sending ? "Sending…" : "Submit";
  }

  field.addEventListener("change", () => {
    const tooLarge = field.files[0]?.size > Number(form.dataset.maxBytes);
    field.setCustomValidity(tooLarge ? form.dataset.tooLarge : "");
    field.reportValidity();
    setSending(false);
  });
  form.addEventListener("submit", () => setSending(true));
  // The Back button can restore the page as it was left.
  window.addEventListener("pageshow", () => setSending(false));
})();
