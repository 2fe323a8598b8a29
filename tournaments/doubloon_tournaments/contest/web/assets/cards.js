// Draws the cards that the page of rules names, with the faces that the replay viewer uses.

for (const code of document.querySelectorAll("code.cards")) {
  const { html, game } = doubloon;
  const names = code.textContent.split(" ");
  code.replaceWith(
    html(
      "span.pictured",
      names.map((name) => html("span", game.face(name), html("code", name))),
    ),
  );
}
// The name under each picture already says what it shows.
for (const picture of document.querySelectorAll(".pictured svg")) picture.ariaHidden = "true";
