// Reloads the element with the id "live" at the interval in its data-seconds, for as long as it has one.

(() => {
  function scheduleRefresh() {
    const seconds = document.getElementById("live")?.dataset.seconds;
    if (seconds) setTimeout(refresh, seconds * 1000);
  }

  async function refresh() {
    try {
      const response = document.hidden ? null : await fetch(location.href);
      if (response?.ok) {
        const page = new DOMParser().parseFromString(await response.text(), "text/html");
        document.getElementById("live").replaceWith(page.getElementById("live"));
      }
    } catch {
      // The server may be restarting.
    }
    scheduleRefresh();
  }

  scheduleRefresh();
})();
