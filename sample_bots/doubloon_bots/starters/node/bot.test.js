// Run with: npm test. A view is a plain object, and needs only the fields that the bot reads.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { SkullBot } = require("./skull");
const { SkullKingBot } = require("./skull-king");

const table = { seats: 4, rules: {}, params: {}, random: () => 0 };

test("in Skull King it bids nothing on weak cards", () => {
  const view = { phase: "SKULL_KING_PHASE_BID", hand: ["SKULL_KING_CARD_GREEN_2", "SKULL_KING_CARD_ESCAPE"] };
  assert.deepEqual(new SkullKingBot(table).move(view), { bid: 0 });
});

test("in Skull it does not raise over its own skull", () => {
  const view = { phase: "SKULL_PHASE_BID", myStack: ["SKULL_CARD_SKULL"], legalBids: [4], legalPass: true };
  assert.deepEqual(new SkullBot(table).move(view), { passBidding: {} });
});
