// Finds games by number, bot and fault, in the lists that game_lists.py writes. The address holds the search.

(() => {
  const { html, figure } = doubloon;
  const PAGE_SIZE = 50;
  const element = (id) => document.getElementById(id);
  const { bots, lists, replayed } = JSON.parse(element("search").textContent);
  const form = element("filters");
  // A host may demand trusted types. The only addresses are those of the report's own lists.
  const policy = window.trustedTypes?.createPolicy("lists", { createScriptURL: (path) => path });
  const loaded = new Map();

  /** The search whose games are shown. An earlier one may still be waiting for a part. */
  let current = null;

  function load(path) {
    const script = html("script");
    return new Promise((resolve, reject) => {
      script.addEventListener("load", () => resolve(script.games));
      script.addEventListener("error", () => reject(new Error(`Could not load ${path}. Reload the page.`)));
      script.src = policy?.createScriptURL(path) ?? path;
      document.head.append(script);
    });
  }

  async function* matches({ game, bot, fault }) {
    const fits = ([id, , , kind]) =>
      (!bot || id === Number(bot)) && (!fault || (fault === "any" ? kind : kind === fault));
    for (const { path, first, last } of fault ? lists.faults : lists.games) {
      if (game && !(first <= game && game <= last)) continue;
      if (!loaded.has(path)) loaded.set(path, load(path));
      const games = await loaded.get(path);
      yield* games.filter(([id, , seats]) => (!game || id === Number(game)) && seats.some(fits));
    }
  }

  function link(text, href) {
    return Object.assign(html("a", text), { href });
  }

  function drawSeat([bot, score, place, fault, move], seat) {
    return html(
      `li.beside.${place === 1 && !fault ? "first" : ""}`,
      html(`span.chip.colour-${seat}`, seat),
      Object.assign(link(html("bdi", bots[bot]), `bots/${bot}.html`), { className: "name" }),
      fault ? html("b.bad", fault, html("span.note.under", `at move ${move}`)) : html("b", figure(score)),
    );
  }

  function drawGame([id, deal, seats]) {
    const title = `Game\u00a0${id}`;
    const hasReplay = replayed.includes(id);
    const faulted = seats.find(([bot, , , fault]) => fault && ["", `${bot}`].includes(current.filters.bot));
    const fragment = current.filters.fault ? `#move=${faulted[4]}` : "";
    const advice = element("without-replay").content.cloneNode(true);
    advice.querySelector("span").textContent = id;
    const name = hasReplay ? link(title, `games/${id}.html${fragment}`) : html("b", title);
    const drawn = html(
      "div.seating",
      html("div", name, html("span.note.under", `deal ${deal}`)),
      html("ol", seats.map(drawSeat)),
      !hasReplay && advice,
    );
    return Object.assign(drawn, { tabIndex: -1 });
  }

  function describe({ filters, count, next }) {
    if (filters.game && !/^\d+$/.test(filters.game)) return "A game's number has only digits, such as 12.";
    if (count === 0) return "No game in this report matches.";
    if (!next.done) return `The first ${count} games that match, in order of number.`;
    return count === 1 ? "1 game matches." : `${count} games match, in order of number.`;
  }

  /** Adds a page of the search's games, and returns the first of them. */
  async function showMore(search) {
    const games = [];
    element("more").hidden = true;
    element("status").textContent = "Searching…";
    try {
      search.next ??= await search.matches.next();
      while (!search.next.done && games.length < PAGE_SIZE) {
        games.push(search.next.value);
        search.next = await search.matches.next();
      }
    } catch (error) {
      element("status").textContent = error.message;
      return;
    }
    if (search !== current) return;
    const drawn = games.map(drawGame);
    search.count += games.length;
    element("found").append(...drawn);
    element("status").textContent = describe(search);
    element("more").hidden = search.next.done;
    return drawn[0];
  }

  function startSearch() {
    const given = [...new FormData(form)].map(([name, value]) => [name, value.trim()]);
    const filters = Object.fromEntries(given);
    current = { filters, matches: matches(filters), count: 0 };
    element("found").replaceChildren();
    showMore(current);
    history.replaceState(null, "", `?${new URLSearchParams(given.filter(([, value]) => value))}`);
  }

  form.addEventListener("input", startSearch);
  form.addEventListener("submit", (event) => event.preventDefault());
  element("more").addEventListener("click", async () => (await showMore(current))?.focus());

  const asked = new URLSearchParams(location.search);
  for (const field of form.elements) {
    field.value = asked.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  startSearch();
})();
