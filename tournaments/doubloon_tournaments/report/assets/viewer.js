// Navigates a replay with the buttons, the slider, the keyboard and the URL's fragment.

(() => {
  const { moments, seats, startOf, draw } = doubloon.scene;
  const LAST = moments.length - 1;
  const PAUSE_MS = 550;
  const MS_PER_CHARACTER = 12;
  // Browsers throw if the address is replaced many times a second.
  const ADDRESS_DELAY_MS = 150;
  const control = (id) => document.getElementById(id);

  let index = 0;
  let viewpoint = null;
  let playTimer = null;
  let addressTimer = null;

  function fragment(fields) {
    const given = Object.entries({ ...fields, seat: viewpoint }).filter(([, value]) => value !== null);
    return `#${new URLSearchParams(given)}`;
  }

  function address(at) {
    return fragment({ move: moments[at].move, step: moments[at].step || null });
  }

  function readAddress() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const number = (name) => (/^\d+$/.test(fields.get(name)) ? Number(fields.get(name)) : null);
    viewpoint = number("seat") < seats ? number("seat") : null;
    const wanted = moments.findLastIndex(
      ({ move, step }) => move < number("move") || (move === number("move") && step <= number("step")),
    );
    go(number("round") === null ? wanted : startOf(Math.min(number("round"), moments[LAST].table.round)));
  }

  function show(at) {
    index = Math.max(0, Math.min(at, LAST));
    const { move, table } = moments[index];
    draw(index, viewpoint, address);
    control("slider").value = index;
    control("slider").ariaValueText = `Move ${move}`;
    control("viewpoint").value = viewpoint ?? "";
    control("link").textContent = `Move ${move} of ${moments[LAST].move}`;
    control("link").href = address(index);
    // The moves of another seating differ, but its rounds have the same cards.
    for (const link of document.querySelectorAll("#seatings a")) link.hash = fragment({ round: table.round });
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => history.replaceState(null, "", address(index)), ADDRESS_DELAY_MS);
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

  document.addEventListener("keydown", (event) => {
    const ownedByControl = event.key === " " && event.target.matches("button, select");
    if (!(event.key in KEYS) || ownedByControl || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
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
  window.addEventListener("hashchange", readAddress);

  control("slider").max = LAST;
  readAddress();
})();
