// A simple Skull bot to improve on. It bids up to one more than its own flowers, and never bluffs.
// A view is a SkullView and a move a SkullMove: see proto/doubloon/v1/skull.proto.

const { run } = require("./client");

/** Returns the bid that is sure to succeed, given that a challenger turns its own stack first. */
function safeBid(view) {
  return view.myStack.includes("SKULL_CARD_SKULL") ? 0 : view.myStack.length;
}

class MyBot {
  constructor({ seats, params, random }) {
    Object.assign(this, { seats, params, random });
  }

  pick(choices) {
    return choices[Math.floor(this.random() * choices.length)];
  }

  move(view) {
    switch (view.phase) {
      case "SKULL_PHASE_PREPARE":
        return { place: this.pick(view.hand) };
      case "SKULL_PHASE_ADD":
        return safeBid(view) > 0 || view.hand.length === 0 ? { bid: 1 } : { place: view.hand[0] };
      case "SKULL_PHASE_BID": {
        const limit = safeBid(view) + (this.params.daring ?? 1);
        const bid = view.legalBids[0];
        return safeBid(view) > 0 && bid <= limit ? { bid } : { passBidding: {} };
      }
      case "SKULL_PHASE_FLIP":
        return { flip: this.pick(view.legalFlips) };
      case "SKULL_PHASE_DISCARD":
        return { discard: this.pick(view.legalDiscards) };
    }
  }
}

module.exports = { MyBot };

if (require.main === module) run({ skull: MyBot });
