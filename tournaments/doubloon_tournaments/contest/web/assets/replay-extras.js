// Keeps what a contest adds to the replay viewer in step with it: the command's seat, and the entrant's log.

(() => {
  const seatChoice = document.getElementById("command-seat");
  const log = document.getElementById("log");
  let lastViewpoint = null;

  function writeSeat() {
    document.getElementById("seat-argument").textContent = seatChoice.value;
  }

  function followViewpoint(viewpoint) {
    if (viewpoint !== null && viewpoint !== lastViewpoint) seatChoice.value = viewpoint;
    lastViewpoint = viewpoint;
    writeSeat();
  }

  /** Marks the latest part of the log that had been printed by this move, and scrolls only the log to it. */
  function followMove(move) {
    const parts = [...log.querySelectorAll("[data-move]")];
    const latest = parts.findLast((part) => Number(part.dataset.move) <= move);
    for (const part of parts) part.classList.toggle("now", part.dataset.move === latest?.dataset.move);
    log.scrollTop = (log.querySelector(".now")?.offsetTop ?? 0) - log.clientHeight / 4;
  }

  seatChoice.addEventListener("change", writeSeat);
  document.addEventListener("moment", ({ detail }) => {
    followViewpoint(detail.viewpoint);
    if (log) followMove(detail.move);
  });
})();
