// Draws one moment of a replay: the table, the narration and the score sheet.
// The game's script sets `doubloon.game`: `badges(scene, seat)` and `cards(scene, seat)` fill a seat,
// `centre(scene)` the middle, and `retired(scene, seat)`, if there is one, dims a seat that is out.

(() => {
  const { html, badge, figure, game } = doubloon;
  const replay = JSON.parse(document.getElementById("replay").textContent);
  const names = [...replay.seats.map((seat) => seat.bot), ...replay.ghosts];
  const seats = replay.seats.length;

  /** A frame contains only what changed. A moment is the full state, with its step within the move. */
  const moments = [];
  for (const frame of replay.frames) {
    const before = moments.at(-1);
    moments.push({
      move: frame.move,
      step: before?.move === frame.move ? before.step + 1 : 0,
      lines: frame.lines,
      table: { ...before?.table, ...frame.table },
      own: names.map((_, seat) => ({ ...before?.own[seat], ...frame.own[seat] })),
    });
  }

  function chip(seat) {
    return html(`span.chip.colour-${seat}`, seat);
  }

  function name(seat) {
    return Object.assign(html("bdi.name", names[seat]), { title: names[seat] });
  }

  function nameplate(seat) {
    return html("div.beside", chip(seat), name(seat));
  }

  function drawSeat(scene, seat) {
    const { turn, scores, faults, places } = scene.table;
    const won = places?.[seat] === 1 && !faults[seat];
    const state = won ? "winner" : turn === seat ? "to-move" : game.retired?.(scene, seat) ? "retired" : "";
    const forfeit = faults[seat] && badge(`forfeit: ${faults[seat]}`, "loss");
    const place = places?.[seat] && badge(`place ${places[seat]}`, won ? "bright" : "");
    return html(
      `section.seat.${state}`,
      html("header.beside", chip(seat), name(seat), seat < seats && html("span.score", figure(scores[seat]))),
      html("div.badges", forfeit, places ? place : game.badges(scene, seat)),
      game.cards(scene, seat),
    );
  }

  function drawTable(scene) {
    const drawn = names.map((_, seat) => drawSeat(scene, seat));
    const far = Math.ceil(drawn.length / 2);
    const middle = scene.table.places ? [html("p.banner", "Game over")] : game.centre(scene);
    document.getElementById("far").replaceChildren(...drawn.slice(0, far));
    document.getElementById("middle").replaceChildren(html("div", middle));
    document.getElementById("near").replaceChildren(...drawn.slice(far));
  }

  function drawLine(line) {
    // Splitting on a group puts the seats' numbers at the odd places.
    const parts = line.text
      .split(/\{(\d)\}/)
      .flatMap((part, index) => (index % 2 ? [chip(part), name(part)] : part));
    return html(`p.${"only" in line ? "secret" : ""}`, parts, line.fault && [" ", badge(line.fault, "loss")]);
  }

  function drawRound(cells, round, { table }, address) {
    const link = Object.assign(html("a", round), {
      href: address(startOf(round)),
      title: `To round ${round}`,
    });
    const drawCell = ({ main, note, good }) =>
      round > (table.scored ?? 0)
        ? html("td")
        : html("td", html(`b.${good ? "good" : "bad"}`, main), html("span.note.under", note));
    return html(
      `tr.${round === table.round && !table.places ? "now" : ""}`,
      html("th", link),
      cells.map(drawCell),
    );
  }

  function drawSheet(scene, address) {
    const heads = replay.seats.map((_, seat) => html("th", chip(seat), name(seat)));
    const totals = scene.table.scores.map((score) => html("td", figure(score)));
    const rounds = replay.sheet.map((cells, index) => drawRound(cells, index + 1, scene, address));
    const foot = html("tfoot", html("tr", html("th", "Σ"), totals));
    document
      .getElementById("sheet")
      .replaceChildren(html("thead", html("tr", html("td"), heads)), html("tbody", rounds), foot);
  }

  /** Returns the index of a round's first moment, or -1. */
  function startOf(round) {
    return moments.findIndex((moment) => moment.table.round === round);
  }

  /** Draws a moment with only what the seat `viewpoint` knew, or with everything if that is null. */
  function draw(index, viewpoint, address) {
    const { table, own, lines } = moments[index];
    const known = (seat) => viewpoint === null || seat === viewpoint;
    const scene = {
      table,
      own: own.map((secrets, seat) => (known(seat) ? secrets : null)),
      seats,
      rounds: replay.sheet.length,
      nameplate,
    };
    drawTable(scene);
    drawSheet(scene, address);
    const visible = lines.filter((line) => !("only" in line) || known(line.only));
    document.getElementById("narration").replaceChildren(...visible.map(drawLine));
  }

  doubloon.scene = { moments, seats, startOf, draw };
})();
