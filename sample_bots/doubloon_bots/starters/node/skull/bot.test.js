// Run with: npm test. A view is a plain object, and needs only the fields that the bot reads.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { MyBot } = require("./bot");

const table = { seats: 4, rules: {}, params: {}, random: () => 0 };

test("it does not raise over its own skull", () => {
  const view = { phase: "SKULL_PHASE_BID", myStack: ["SKULL_CARD_SKULL"], legalBids: [4], legalPass: true };
  assert.deepEqual(new MyBot(table).move(view), { passBidding: {} });
});
