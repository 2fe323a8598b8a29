// Keeps the element with the id "live" up to date, for as long as it says how often.

(() => {
  function later() {
    const seconds = document.getElementById("live")?.dataset.seconds;
    if (seconds) setTimeout(refresh, seconds * 1000);
  }

  async function refresh() {
    try {
      const answer = document.hidden ? null : await fetch(location.href);
      if (answer?.ok) {
        const page = new DOMParser().parseFromString(await answer.text(), "text/html");
        document.getElementById("live").replaceWith(page.getElementById("live"));
      }
    } catch {
      // The server may be restarting.
    }
    later();
  }

  later();
})();
