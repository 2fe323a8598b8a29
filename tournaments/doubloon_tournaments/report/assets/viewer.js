// Navigates a replay with the buttons, the slider, the keyboard and the URL's fragment.

(() => {
  const { moments, seats, startOf, draw, roundLinks } = doubloon.scene;
  const LAST = moments.length - 1;
  const PAUSE_MS = 550;
  const MS_PER_CHARACTER = 12;
  // Browsers throw if the address is replaced many times a second.
  const ADDRESS_DELAY_MS = 150;
  const control = (id) => document.getElementById(id);

  let index = 0;
  let viewpoint = null;
  let resultHidden = false;
  let playTimer = null;
  let addressTimer = null;
  let focusedByPointer = false;

  function fragment(fields) {
    const all = Object.entries({ ...fields, seat: viewpoint, result: resultHidden ? "hidden" : null });
    return `#${new URLSearchParams(all.filter(([, value]) => value !== null))}`;
  }

  function address(at) {
    return fragment({ move: moments[at].move, step: moments[at].step || null });
  }

  function readAddress() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const number = (name) => (/^\d+$/.test(fields.get(name)) ? Number(fields.get(name)) : null);
    viewpoint = number("seat") < seats ? number("seat") : null;
    resultHidden = fields.get("result") === "hidden";
    const wanted = moments.findLastIndex(
      ({ move, step }) => move < number("move") || (move === number("move") && step <= number("step")),
    );
    go(number("round") === null ? wanted : startOf(Math.min(number("round"), moments[LAST].table.round)));
  }

  function writeAddressSoon() {
    const before = location.hash;
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => {
      // If the address has changed meanwhile, its hashchange event is still to come.
      if (location.hash === before) history.replaceState(null, "", address(index));
    }, ADDRESS_DELAY_MS);
  }

  function show(at) {
    index = Math.max(0, Math.min(at, LAST));
    const { move, table } = moments[index];
    draw(index, viewpoint);
    document.body.classList.toggle("result-shown", !resultHidden);
    control("hide-result").checked = resultHidden;
    control("slider").value = index;
    control("slider").ariaValueText = `Move ${move}`;
    control("viewpoint").value = viewpoint ?? "";
    control("link").textContent = resultHidden ? `Move ${move}` : `Move ${move} of ${moments[LAST].move}`;
    control("link").href = address(index);
    for (const [before, link] of roundLinks.entries()) link.href = address(startOf(before + 1));
    // The moves of another seating differ, but its rounds have the same cards.
    for (const link of document.querySelectorAll("#seatings .seating > a")) {
      link.hash = fragment({ round: table.round });
    }
    writeAddressSoon();
    // A contest's pages keep a log and a command in step with the viewer.
    document.dispatchEvent(new CustomEvent("moment", { detail: { move, viewpoint } }));
  }

  function pause() {
    clearTimeout(playTimer);
    playTimer = null;
    control("play").ariaPressed = "false";
  }

  function go(at) {
    pause();
    show(at);
  }

  function playFrom(at) {
    show(at);
    if (index === LAST) return pause();
    const readingMs = PAUSE_MS + MS_PER_CHARACTER * control("narration").textContent.length;
    playTimer = setTimeout(() => playFrom(index + 1), readingMs / control("speed").value);
    control("play").ariaPressed = "true";
  }

  function playOrPause() {
    if (playTimer === null) playFrom(index === LAST ? 0 : index + 1);
    else pause();
  }

  function skipRound(direction) {
    const { round } = moments[index].table;
    const next = startOf(round + 1);
    if (direction > 0) go(next < 0 ? LAST : next);
    else go(startOf(index > startOf(round) ? round : round - 1));
  }

  const KEYS = {
    ArrowLeft: (event) => (event.shiftKey ? skipRound(-1) : go(index - 1)),
    ArrowRight: (event) => (event.shiftKey ? skipRound(1) : go(index + 1)),
    Home: () => go(0),
    End: () => go(LAST),
    " ": playOrPause,
  };

  /** Space activates a control that was reached by keyboard. After a click or a tap, it plays and pauses. */
  function belongsToControl({ key, target }) {
    return key === " " && !focusedByPointer && target.matches("button, select, summary, [type=checkbox]");
  }

  document.addEventListener("pointerdown", () => {
    focusedByPointer = true;
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Tab") focusedByPointer = false;
    const modified = event.altKey || event.ctrlKey || event.metaKey;
    if (!(event.key in KEYS) || modified || belongsToControl(event)) return;
    event.preventDefault();
    // Some browsers press a focused button when Space is released, even if the keydown was cancelled.
    if (event.key === " " && focusedByPointer) event.target.blur();
    KEYS[event.key](event);
  });
  control("first").addEventListener("click", () => go(0));
  control("back").addEventListener("click", () => go(index - 1));
  control("play").addEventListener("click", playOrPause);
  control("forward").addEventListener("click", () => go(index + 1));
  control("last").addEventListener("click", () => go(LAST));
  control("slider").addEventListener("input", (event) => go(Number(event.target.value)));
  control("viewpoint").addEventListener("change", (event) => {
    viewpoint = event.target.value === "" ? null : Number(event.target.value);
    show(index);
  });
  control("hide-result").addEventListener("change", (event) => {
    resultHidden = event.target.checked;
    show(index);
  });
  // A link to the address that the page already has causes no hashchange event.
  control("sheet").addEventListener("click", (event) => {
    if (event.target.hash === location.hash) readAddress();
  });
  window.addEventListener("hashchange", readAddress);

  control("slider").max = LAST;
  readAddress();
})();
