// A simple Skull King bot to improve on. It bids its strong cards, and then always plays its best card.
// A view is a SkullKingView and a move a SkullKingMove: see proto/doubloon/v1/skull_king.proto.

const { run } = require("./client");

const SPECIAL = { SKULL_KING: 50, TIGRESS_PIRATE: 40, TIGRESS: 40, MERMAID: 30 };

/** Returns 0 for an Escape, 1 to 14 for a plain suit, 15 to 28 for black, and more for a character. */
function strength(card) {
  const name = card.replace("SKULL_KING_CARD_", "");
  const [kind, number] = name.split("_");
  if (Number(number)) return Number(number) + (kind === "BLACK" ? 14 : 0);
  return kind === "PIRATE" ? 40 : (SPECIAL[name] ?? 0);
}

class MyBot {
  constructor({ seats, rules, params, random }) {
    Object.assign(this, { seats, rules, params, random });
  }

  bid(view) {
    const strong = this.params.strong ?? 22;
    return view.hand.filter((card) => strength(card) >= strong).length;
  }

  play(view) {
    const cards = [...view.legalCards].sort((one, other) => strength(one) - strength(other));
    return cards.at(-1);
  }

  move(view) {
    switch (view.phase) {
      case "SKULL_KING_PHASE_BID":
        return { bid: this.bid(view) };
      case "SKULL_KING_PHASE_PLAY":
        return { play: this.play(view) };
      // The remaining phases occur only in variants.
      case "SKULL_KING_PHASE_CANNONBALL":
        return { cannonball: false };
      case "SKULL_KING_PHASE_CHOOSE_LEADER":
        return { chooseLeader: view.seat };
      case "SKULL_KING_PHASE_DISCARD":
        return { discard: view.legalCards[0] };
      case "SKULL_KING_PHASE_WAGER":
        return { wager: 0 };
      case "SKULL_KING_PHASE_ADJUST_BID":
        return { adjustBid: 0 };
    }
  }
}

module.exports = { MyBot };

if (require.main === module) run({ "skull-king": MyBot });
