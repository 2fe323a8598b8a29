// The drawing helpers that the viewer and the games' scripts use. These are plain scripts that share one
// global, because browsers refuse modules on a page that is opened from disk.

(() => {
  function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    // Strings become text nodes, so a name can never be taken for markup.
    element.append(...children.flat().filter((child) => child || child === 0));
    return element;
  }

  /** Returns an element for "tag.class.class". Children that are false, null or empty are left out. */
  function html(selector, ...children) {
    const [tag, ...classes] = selector.split(".").filter(Boolean);
    return fill(document.createElement(tag), classes.length ? { class: classes.join(" ") } : {}, children);
  }

  function svg(tag, attributes, ...children) {
    return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
  }

  /** Returns a card of this size in SVG units, with a label for screen readers. */
  function card(label, width, height, ...children) {
    const attributes = { class: "card", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label };
    return svg("svg", attributes, svg("title", {}, label), ...children);
  }

  /** Draws `solid` and `lines`, which are paths in a square of 24 units, centred at x and y. */
  function emblem({ solid, lines }, colour, x, y, size) {
    const transform = `translate(${x - size / 2} ${y - size / 2}) scale(${size / 24})`;
    const stroke = {
      fill: "none",
      stroke: colour,
      "stroke-width": 2,
      "stroke-linecap": "round",
      "stroke-linejoin": "round",
    };
    return svg(
      "g",
      { transform },
      solid && svg("path", { d: solid, fill: colour, "fill-rule": "evenodd" }),
      lines && svg("path", { d: lines, ...stroke }),
    );
  }

  /** Returns the SVG path data of a circle. */
  function dot(x, y, radius) {
    return `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0z`;
  }

  /** Returns a row of overlapping cards. */
  function fan(cards, classes = "") {
    return html(
      `div.fan.${classes}`,
      cards.map((face) => html("div.slot", face)),
    );
  }

  function pile(caption, cards, classes) {
    return html("div.pile", html("div.caption", caption), fan(cards, classes));
  }

  function badge(text, tone = "") {
    return html(`span.badge.${tone}`, text);
  }

  function times(count, make) {
    return Array.from({ length: count }, (_, index) => make(index));
  }

  /** Returns the slots in the table's centre. `draw` returns a filled slot's state, card and nameplate. */
  function plays(places, played, draw, classes = "") {
    const place = (position) => {
      if (position >= played.length)
        return html("div.play", html("div.vacant"), html("div.beside", "\u00a0"));
      const [state, ...parts] = draw(played[position], position === played.length - 1 ? "fresh" : "");
      return html(`div.play.${state}`, parts);
    };
    return html(`div.plays.${classes}`, times(places, place));
  }

  /** Formats a number with a real minus sign. */
  function figure(number) {
    return String(number).replace("-", "−");
  }

  globalThis.doubloon = { html, svg, card, emblem, dot, fan, pile, badge, plays, times, figure };
})();
