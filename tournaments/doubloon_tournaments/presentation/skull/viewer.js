// Draws the discs, seats and challenge of Skull, from the frames that frames.py builds.

(() => {
  const { html, svg, card, emblem, dot, pile, badge, plays, times } = doubloon;

  const IVORY = "#fbf5e4";
  const SKULL = {
    solid: `M12 1.5C6.5 1.5 3 5 3 10c0 3 1.5 5.2 4 6.5V22h2.3v-3h1.5v3h2.4v-3h1.5v3H17v-5.5c2.5-1.3 4-3.5 4-6.5 0-5-3.5-8.5-9-8.5z
      ${dot(8.2, 10.5, 2.6)}${dot(15.8, 10.5, 2.6)}M12 13.3l1.5 3h-3z`,
  };

  function disc(colour, rim) {
    return [
      svg("circle", { cx: 30, cy: 30, r: 29.5, fill: colour, stroke: "#ffffff80" }),
      svg("circle", {
        cx: 30,
        cy: 30,
        r: 26,
        fill: "none",
        stroke: rim,
        "stroke-width": 1.5,
        "stroke-dasharray": "1.5 2.58",
      }),
    ];
  }

  function rosette(count, petal) {
    return times(count, (index) =>
      svg("path", { ...petal, transform: `rotate(${(360 * index) / count} 30 30)` }),
    );
  }

  function face(name) {
    if (name === "skull")
      return card(name, 60, 60, disc("#1b1f26", "#e0564a"), emblem(SKULL, IVORY, 30, 30, 38));
    const petals = rosette(6, {
      d: "M30 30C20 20 24 12 30 8c6 4 10 12 0 22z",
      fill: "#dc5278",
      stroke: IVORY,
    });
    const heart = svg("circle", { cx: 30, cy: 30, r: 5.5, fill: "#f0b93c", stroke: IVORY });
    return card(name, 60, 60, disc(IVORY, "#1b7a42"), petals, heart);
  }

  function back() {
    const rays = rosette(8, { d: "M30 26l-3.5-7L30 10l3.5 9z", fill: "#f0c45a" });
    return card("face down", 60, 60, disc("#7a2a2a", "#f0c45a"), rays);
  }

  function badges({ table }, seat) {
    const call = table.calls[seat];
    return [
      table.scores[seat] > 0 && badge(`won ${table.scores[seat]} of ${table.goal}`, "gain"),
      !table.owned[seat] && badge("out", "loss"),
      call === "pass" && badge("passed"),
      typeof call === "number" && badge(`bid ${call}`, seat === table.bidder ? "bright" : ""),
    ];
  }

  // The turned cards lie in the middle, so a stack shows only those that are still face down.
  function cards({ table, own }, seat) {
    const turned = table.turned.filter(([from]) => from === seat).length;
    const down = Math.max(table.stacked[seat] - turned, 0);
    const hand = own[seat]?.hand.map(face) ?? times(table.owned[seat] - table.stacked[seat], back);
    const stack = own[seat]?.stack.slice(0, down).map(face) ?? times(down, back);
    return [html("div.piles", pile("Hand", hand, "round.small"), pile("Face down", stack, "round"))];
  }

  function challenge({ table, nameplate }) {
    const draw = ([seat, name], fresh) => [fresh, face(name), nameplate(seat)];
    return plays(table.bid, table.turned, draw, "round");
  }

  function centre(scene) {
    const { table } = scene;
    const stacked = table.stacked.reduce((sum, count) => sum + count);
    const heading = html(
      "p.heading-line",
      `Round ${table.round}`,
      stacked > 0 && ` · ${stacked} on the table`,
    );
    return [heading, table.bid ? challenge(scene) : html("p.banner", "Stacking")];
  }

  doubloon.game = { face, badges, cards, centre, retired: ({ table }, seat) => !table.owned[seat] };
})();
