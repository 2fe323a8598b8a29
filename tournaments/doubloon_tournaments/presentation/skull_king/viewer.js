// Draws the cards, seats and trick of Skull King, from the frames that frames.py builds.

(() => {
  const { html, svg, card, emblem, dot, fan, pile, badge, plays, times, figure } = doubloon;

  const PAPER = "#fbf5e4";
  const GOLD = "#f0c45a";
  const EMBLEMS = {
    parrot: {
      solid: `M3 23C4.5 18 3.5 14 4 10 4.5 5 8 2 12 2c2 0 3.5.8 4.5 2-2 1.5-3 4.5-2.5 8 .5 4 1.5 7 1 11l-3-3-1.5 3.5L8 20z
        ${dot(10, 7.5, 1.5)}M17.3 4.8C21 5.5 23 9.5 21 15c-.8-2.5-2.5-4-5.8-4.2-.1-2.5.5-4.5 2.1-6zM15.3 12c1.5 0 2.7.5 3.5 1.3-.6 1.2-1.7 1.8-3 1.8z`,
    },
    chest: {
      solid: `M2 11V9c0-3 2-5 5-5h10c3 0 5 2 5 5v2h-7V9H9v2zM2 12.5h7V17h6v-4.5h7V21H2zM10.3 10.3h3.4v5.4h-3.4z${dot(12, 13, 0.9)}`,
    },
    map: {
      solid: `M1.5 5l7-2.5 7 2.5 7-2.5V19l-7 2.5-7-2.5-7 2.5z${dot(5, 16, 1)}${dot(7.5, 13, 1)}${dot(11, 13.5, 1)}
        M14.5 7.5l1.2-1.2L17.5 8l1.8-1.7 1.2 1.2-1.8 1.8 1.8 1.7-1.2 1.2-1.8-1.7-1.8 1.7-1.2-1.2 1.8-1.7z`,
    },
    roger: {
      solid: `M12 1C8 1 5.5 3.5 5.5 7c0 2 1 3.5 2.8 4.5V14h7.4v-2.5c1.8-1 2.8-2.5 2.8-4.5C18.5 3.5 16 1 12 1z${dot(9.3, 7.3, 1.7)}${dot(14.7, 7.3, 1.7)}M12 9.5l1 2h-2z`,
      lines: "M3 15.5l18 6.5M21 15.5L3 22",
    },
    flag: { solid: "M6 3.5c5-3 9 3 15 0V14c-6 3-10-3-15 0z", lines: "M4.5 2v20.5" },
    coins: {
      solid: `${dot(12, 6.5, 5)}${dot(12, 6.5, 3.6)}${dot(12, 6.5, 2.6)}${dot(6.2, 16.5, 5)}${dot(6.2, 16.5, 3.6)}${dot(6.2, 16.5, 2.6)}
        ${dot(17.8, 16.5, 5)}${dot(17.8, 16.5, 3.6)}${dot(17.8, 16.5, 2.6)}`,
    },
    tail: {
      solid:
        "M12.5 5.5C14.5 2.5 18 3 21.5 1c0 5-3 7.5-7.3 8.3.6 3 2.3 5.5 1.8 9H6c1-3.5 4.3-5 5-9C7 8.5 4 6.5 3.5 1.5 7 3.2 10.5 2.5 12.5 5.5z",
      lines: "M2 21.5q2.5-2 5 0t5 0 5 0 5 0",
    },
    swords: {
      solid:
        "M1.5 1.5L6 2.5 17.5 15 15 17.5 2.5 6zM22.5 1.5l-1 4.5-6 5.5-2.8-3.2L18 2.5zM8.3 13l3 2.5-2.3 2L6.5 15z",
      lines: "M13.5 19.5l6-6M17 17l4.5 4.5M10.5 19.5l-6-6M7 17l-4.5 4.5",
    },
    tiger: {
      solid: `M3 2l5.5 3.5h7L21 2l.5 8 1.5 5-6 6-5 1.5L7 21l-6-6 1.5-5zM5.5 11l5 1.5c-1 2.5-4.5 2-5-1.5zM18.5 11l-5 1.5c1 2.5 4.5 2 5-1.5z
        M9.8 16.5h4.4L12 19.5zM11.2 6.5h1.6L12 11zM8.3 6.8h1.3l.2 3zM15.7 6.8h-1.3l-.2 3z`,
    },
    crown: {
      solid: `M4.5 8L3.5 1.5 8.5 4.5 12 0l3.5 4.5 5-3-1 6.5zM4.8 9.2C3.5 13 4 17 7.5 19v4.5h2V21h1.4v2.5h2.2V21h1.4v2.5h2V19c3.5-2 4-6 2.7-9.8z
        ${dot(8.6, 13.7, 2.2)}${dot(15.4, 13.7, 2.2)}M12 16l1.3 2.6h-2.6z`,
    },
    kraken: {
      solid: `M12 1C8 1 6 4 6 7.5c0 2.5 1 4 1.5 7h9c.5-3 1.5-4.5 1.5-7C18 4 16 1 12 1z${dot(9.7, 10.3, 1.3)}${dot(14.3, 10.3, 1.3)}`,
      lines: "M8 14C6 18 1 17 1.5 12.5M16 14c2 4 7 3 6.5-1.5M10.5 14c0 5-2 9-6 7.5M13.5 14c0 5 2 9 6 7.5",
    },
    whale: {
      solid: `M1 14c0-3.5 2-5 6-5 6 0 7 5 10.5 5 1.2 0 1.5-1.5 1.3-3C17 10.5 16 9 16 7c1.5.5 3 .5 3.8 2 .7-1.5 2.2-1.5 3.7-2 0 2-.8 3.5-2.3 4 .3 6-4 10-12 10C4 21 1 19 1 14z${dot(6, 15, 1.1)}`,
      lines: "M7 6C7 3.5 5.5 2.5 4 3M7 6c0-2.5 1.5-3.5 3-3",
    },
  };
  // Each entry is the name of an emblem, a background colour and an ink colour.
  const SUITS = {
    green: ["parrot", PAPER, "#1b7a42"],
    yellow: ["chest", PAPER, "#a96a00"],
    purple: ["map", PAPER, "#7040b0"],
    black: ["roger", "#1b1f26", PAPER],
  };
  const SPECIALS = {
    escape: ["flag", "#cfe4f2", "#28587c"],
    loot: ["coins", "#f2d27a", "#6b4500"],
    mermaid: ["tail", "#1586a0", PAPER],
    pirate: ["swords", "#b3302a", PAPER],
    tigress: ["tiger", "#ee9438", "#341703"],
    "skull-king": ["crown", "#3a1030", GOLD],
    kraken: ["kraken", "#5c2446", "#ffb9a6"],
    "white-whale": ["whale", "#27528f", "#ffffff"],
  };

  function blankCard(colour, ink) {
    return [
      svg("rect", { width: 60, height: 84, rx: 6, fill: colour, stroke: "#ffffff80", "stroke-width": 0.8 }),
      svg("rect", { x: 2.5, y: 2.5, width: 55, height: 79, rx: 4, fill: "none", stroke: ink, opacity: 0.3 }),
    ];
  }

  function cardText(text, ink, x, y, size) {
    return svg("text", { x, y, fill: ink, "font-size": size, "letter-spacing": -size / 20 }, text);
  }

  // The number and the emblem are repeated on the left edge, which stays visible in a fanned hand.
  function numbered(name, suit, number) {
    const [sign, colour, ink] = SUITS[suit];
    const corner = [cardText(number, ink, 10.5, 17.5, 15), emblem(EMBLEMS[sign], ink, 10.5, 29, 13)];
    return card(name, 60, 84, blankCard(colour, ink), corner, emblem(EMBLEMS[sign], ink, 36, 57, 34));
  }

  function special(name) {
    const [kind, detail] = name.split(":");
    const [sign, colour, ink] = SPECIALS[kind];
    const label = kind === "tigress" && detail ? `as ${detail}` : (detail ?? kind.replace("-", " "));
    const art = [emblem(EMBLEMS[sign], ink, 10.5, 12, 13), emblem(EMBLEMS[sign], ink, 32, 44, 38)];
    return card(name, 60, 84, blankCard(colour, ink), art, cardText(label.toUpperCase(), ink, 30, 76.5, 8));
  }

  function face(name, dim = false) {
    const [suit, number] = name.split("-");
    const drawn = suit in SUITS ? numbered(name, suit, number) : special(name);
    drawn.classList.toggle("dim", dim);
    return drawn;
  }

  function back() {
    const rose = { solid: `M12 0l2.5 9.5L24 12l-9.5 2.5L12 24l-2.5-9.5L0 12l9.5-2.5z${dot(12, 12, 1.6)}` };
    const ring = svg("circle", { cx: 30, cy: 42, r: 12, fill: "none", stroke: GOLD, opacity: 0.6 });
    return card("face down", 60, 84, blankCard("#1d3557", GOLD), ring, emblem(rose, GOLD, 30, 42, 36));
  }

  function bidding({ table, own, seats }, seat) {
    const taken = table.taken[seat];
    if (seat >= seats) return [badge(`took ${taken}`)];
    if (table.bids.length) {
      const bid = table.bids[seat];
      return [badge(`bid ${bid}`, "bright"), badge(`took ${taken}`)];
    }
    return seat < table.sealed ? [badge(own[seat] ? `sealed bid ${own[seat].bid}` : "sealed bid")] : [];
  }

  function badges(scene, seat) {
    const { table } = scene;
    const points = table.points[seat];
    const allies = table.alliances
      .filter((pair) => pair.includes(seat))
      .map(([one, other]) => (one === seat ? other : one));
    return [
      ...bidding(scene, seat),
      table.cannonballs[seat] && badge("● cannonball"),
      table.bonuses[seat] > 0 && badge(`bonus ${table.bonuses[seat]}`),
      table.wagers[seat] > 0 && badge(`wager ${table.wagers[seat]}`),
      ...allies.map((ally) => badge(`ally of seat ${ally}`)),
      points !== undefined && badge(points > 0 ? `+${points}` : figure(points), points > 0 ? "gain" : "loss"),
    ];
  }

  function cards({ table, own }, seat) {
    if (!own[seat]) return [fan(times(table.held[seat], back))];
    const { hand, barred = [], discarded = [] } = own[seat];
    return [
      fan(hand.map((name) => face(name, barred.includes(name)))),
      discarded.length > 0 &&
        pile(
          "Out of play",
          discarded.map((name) => face(name)),
          "small",
        ),
    ];
  }

  function trick({ table, nameplate }) {
    const { verdict } = table;
    return plays(table.held.length, table.trick, ([seat, name], fresh) => {
      const takes = verdict?.winner === seat ? "takes" : "";
      return [verdict ? takes : fresh, face(name, verdict?.winner === null), nameplate(seat)];
    });
  }

  function undealt({ own }) {
    const seen = own.find((known) => known?.undealt?.length)?.undealt;
    return (
      seen &&
      pile(
        "Undealt, as Juanita showed them",
        seen.map((name) => face(name)),
        "small.spread",
      )
    );
  }

  function centre(scene) {
    const { table } = scene;
    const heading = html("p.heading-line", `Round ${table.round} of ${scene.rounds}`);
    if (table.points.length) return [heading];
    if (!table.bids.length) return [heading, html("p.banner", "Bidding")];
    return [heading, trick(scene), undealt(scene)];
  }

  doubloon.game = { face, badges, cards, centre };
})();
