// Run with: npm test. A view is a plain object, and needs only the fields that the bot reads.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { MyBot } = require("./bot");

const table = { seats: 4, rules: {}, params: {}, random: () => 0 };

test("it bids nothing on weak cards", () => {
  const view = { phase: "SKULL_KING_PHASE_BID", hand: ["SKULL_KING_CARD_GREEN_2", "SKULL_KING_CARD_ESCAPE"] };
  assert.deepEqual(new MyBot(table).move(view), { bid: 0 });
});
