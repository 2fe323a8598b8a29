// Reloads the element with the id "live" after the time in its data-seconds, for as long as it has one.

(() => {
  const live = document.getElementById("live");
  let timer = null;

  function scheduleRefresh() {
    clearTimeout(timer);
    if (live.dataset.seconds) timer = setTimeout(refresh, live.dataset.seconds * 1000);
  }

  function show(fresh) {
    live.dataset.seconds = fresh.dataset.seconds;
    // Only the parts that changed are replaced, so that the rest keeps its selection and scrolling.
    const [parts, freshParts] = [[...live.children], [...fresh.children]];
    const focused = live.contains(document.activeElement) && document.activeElement.href;
    if (parts.length !== freshParts.length) live.replaceChildren(...freshParts);
    else {
      for (const [index, part] of parts.entries()) {
        if (!part.isEqualNode(freshParts[index])) part.replaceWith(freshParts[index]);
      }
    }
    if (focused && !live.contains(document.activeElement)) {
      [...live.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
    }
  }

  async function refresh() {
    try {
      const response = document.hidden ? null : await fetch(location.href);
      // A redirect means that the visitor was signed out. Reloading leads to the sign-in page, and back.
      if (response?.redirected) return location.reload();
      const page = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html");
      const fresh = page ? page.getElementById("live") : null;
      if (fresh) show(fresh);
    } catch {
      // The server may be restarting.
    }
    scheduleRefresh();
  }

  document.addEventListener("visibilitychange", () => live.dataset.seconds && refresh());
  scheduleRefresh();
})();
