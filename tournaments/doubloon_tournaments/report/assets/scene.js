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

  /** Returns the first words of a seat's name, as far as another name begins with them too. */
  function sharedStart(seat) {
    const starts = [...names[seat].matchAll(/[\s_.-]+|(?<=\D)(?=\d)/g)].map((gap) =>
      names[seat].slice(0, gap.index + gap[0].length),
    );
    const others = names.filter((other) => other !== names[seat]);
    return starts.findLast((start) => others.some((other) => other.startsWith(start))) ?? "";
  }

  const sharedStarts = names.map((_, seat) => sharedStart(seat));

  /** Where room is short, the shared start of a name is cut first, so that similar names stay distinct. */
  function name(seat) {
    const start = sharedStarts[seat];
    const parts = [start && html("span.shared", start), html("span", names[seat].slice(start.length))];
    return Object.assign(html("bdi.name.short", parts), { title: names[seat] });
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

  // The rows and their links are made once. A link that is replaced during a click loses it, and the focus.
  const rows = replay.sheet.map((cells, index) => {
    const link = Object.assign(html("a", index + 1), { title: `To round ${index + 1}` });
    const slots = cells.map(() => html("td"));
    return { round: index + 1, cells, slots, link, row: html("tr", html("th", link), slots) };
  });
  const totals = replay.seats.map(() => html("td"));
  const heads = replay.seats.map((_, seat) => html("th", chip(seat), name(seat)));
  document.getElementById("sheet").append(
    html("thead", html("tr", html("td"), heads)),
    html(
      "tbody",
      rows.map(({ row }) => row),
    ),
    html("tfoot", html("tr", html("th", "Σ"), totals)),
  );

  function drawSheet({ table }) {
    for (const { round, cells, slots, row } of rows) {
      row.classList.toggle("now", round === table.round && !table.places);
      // The number of rounds could reveal how a game ends.
      row.classList.toggle("spoiler", round > table.round);
      for (const [seat, { main, note, good }] of cells.entries()) {
        const scored = [html(`b.${good ? "good" : "bad"}`, main), html("span.note.under", note)];
        slots[seat].replaceChildren(...(round > (table.scored ?? 0) ? [] : scored));
      }
    }
    for (const [seat, total] of totals.entries()) total.textContent = figure(table.scores[seat]);
  }

  /** Returns the index of a round's first moment, or -1. */
  function startOf(round) {
    return moments.findIndex((moment) => moment.table.round === round);
  }

  /** Draws a moment with only what the seat `viewpoint` knew, or with everything if that is null. */
  function draw(index, viewpoint) {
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
    drawSheet(scene);
    const visible = lines.filter((line) => !("only" in line) || known(line.only));
    document.getElementById("narration").replaceChildren(...visible.map(drawLine));
  }

  doubloon.scene = { moments, seats, startOf, draw, roundLinks: rows.map(({ link }) => link) };
})();
