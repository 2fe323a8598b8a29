// Skull King's cards, view and decisions. Seats count clockwise from 0, and rounds from 1.
#pragma once

#include <algorithm>

#include "protocol.hpp"

namespace skull_king {

using doubloon::Event, doubloon::Message, doubloon::Result;

enum class Suit { Green, Yellow, Purple, Black, None };
enum class Kind { Numbered, Escape, Loot, Mermaid, Pirate, Tigress, SkullKing, Kraken, WhiteWhale };
enum class Phase { Bid, Play, Cannonball, ChooseLeader, Discard, Wager, AdjustBid };

// A card, which fits in a byte. Cards compare in the order of a sorted hand.
class Card {
public:
    // Returns the card with a name such as "green-7", "pirate" or "tigress:escape".
    static Card named(std::string_view name) {
        std::string_view rest = name;
        const std::string_view suit = doubloon::take(rest, '-');
        if (const int number = doubloon::to_number(rest); number >= 1 && number <= 14) {
            return Card(14 * doubloon::to_enum<int>(suit, suit_names) + number - 1);
        }
        return Card(first_special + doubloon::to_enum<int>(name, special_names));
    }

    std::string name() const {
        if (code_ >= first_special) return std::string(special_names[code_ - first_special]);
        return std::string(suit_names[code_ / 14]) + "-" + std::to_string(number());
    }

    // A Tigress that has been declared is an Escape or a Pirate.
    Kind kind() const { return code_ < first_special ? Kind::Numbered : special_kinds[code_ - first_special]; }
    Suit suit() const { return code_ < first_special ? static_cast<Suit>(code_ / 14) : Suit::None; }
    // Returns 1 to 14, or 0 for a special card.
    int number() const { return code_ < first_special ? code_ % 14 + 1 : 0; }

    bool operator==(Card other) const { return code_ == other.code_; }
    bool operator!=(Card other) const { return code_ != other.code_; }
    bool operator<(Card other) const { return code_ < other.code_; }

private:
    explicit Card(int code) : code_(static_cast<std::uint8_t>(code)) {}

    static constexpr int first_special = 4 * 14;
    static constexpr std::string_view suit_names[] = {"green", "yellow", "purple", "black"};
    static constexpr std::string_view special_names[] = {
        "escape",         "loot",           "mermaid",        "pirate",       "pirate:rosie",
        "pirate:bendt",   "pirate:rascal",  "pirate:juanita", "pirate:harry", "tigress",
        "tigress:escape", "tigress:pirate", "skull-king",     "kraken",       "white-whale"};
    static constexpr Kind special_kinds[] = {
        Kind::Escape, Kind::Loot,   Kind::Mermaid,   Kind::Pirate, Kind::Pirate,
        Kind::Pirate, Kind::Pirate, Kind::Pirate,    Kind::Pirate, Kind::Tigress,
        Kind::Escape, Kind::Pirate, Kind::SkullKing, Kind::Kraken, Kind::WhiteWhale};

    std::uint8_t code_;
};

using Cards = std::vector<Card>;

// The variants that are in use.
struct Rules {
    explicit Rules(const Message& settings)
        : rascal_scoring(settings.text("rule scoring") == "rascal"),
          cannonball(settings.number("rule cannonball")),
          kraken(settings.number("rule kraken")),
          white_whale(settings.number("rule white_whale")),
          loot(settings.number("rule loot")),
          pirate_abilities(settings.number("rule pirate_abilities")),
          rounds(settings.numbers("rule rounds")) {}

    bool rascal_scoring, cannonball, kraken, white_whale, loot, pirate_abilities;
    std::vector<int> rounds;  // The hand size of each round.
};

// All that the seat may know. With two seats, Graybeard plays as seat 2 but is in no list that is by seat.
struct View {
    Phase phase;
    int seat, round, cards_dealt;
    int leader;  // The seat that leads the trick in progress, or else the next trick.
    Cards hand;
    Cards legal_cards;               // The choices when a card is asked for.
    std::vector<int> legal_numbers;  // The choices when a number is asked for.
    std::vector<int> scores, tricks_taken;
    std::vector<int> bids;         // By seat, and empty until all have bid.
    std::vector<int> cannonballs;  // 0 or 1 by seat, and empty until all have chosen.
    std::vector<int> wagers;       // By seat, and empty until the Rascal has been used.
    Cards played_cards;            // This round's cards, in order of play.
    std::vector<int> played_by;    // The seat that played each of those.
    Cards drawn, discarded;        // What this seat drew and discarded with Bendt.
    Cards undealt_seen;            // What Juanita showed this seat.
    double move_time, time_bank;   // In seconds.

    explicit View(const Message& request) {
        constexpr std::string_view phases[] = {"bid",     "play",  "cannonball", "choose_leader",
                                               "discard", "wager", "adjust_bid"};
        phase = doubloon::to_enum<Phase>(request.text("phase"), phases);
        seat = request.number("seat");
        round = request.number("round");
        cards_dealt = request.number("cards_dealt");
        leader = request.number("leader");
        hand = request.list("hand", Card::named);
        scores = request.numbers("scores");
        tricks_taken = request.numbers("tricks_taken");
        bids = request.numbers("bids");
        cannonballs = request.numbers("cannonballs");
        wagers = request.numbers("wagers");
        played_cards = request.list("played_cards", Card::named);
        played_by = request.numbers("played_by");
        drawn = request.list("drawn", Card::named);
        discarded = request.list("discarded", Card::named);
        undealt_seen = request.list("undealt_seen", Card::named);
        move_time = request.decimal("move_time");
        time_bank = request.decimal("time_bank");
        for (std::string_view move : request.all("legal")) {
            if (phase == Phase::Play || phase == Phase::Discard) {
                legal_cards.push_back(Card::named(move));
            } else if (phase != Phase::Cannonball) {
                legal_numbers.push_back(doubloon::to_number(move));
            }
        }
    }

    int seats() const { return static_cast<int>(scores.size()); }

    // Returns the cards of the trick in progress, in order of play.
    Cards trick() const {
        const int size = static_cast<int>(played_cards.size()) % std::max(seats(), 3);
        return Cards(played_cards.end() - size, played_cards.end());
    }
};

// Derive from this, and write `bid` and `play`. The other decisions arise only in variants.
class Bot : public doubloon::BaseBot {
public:
    static constexpr std::string_view game = "skull-king";

    // Returns the number of tricks that this seat expects to take.
    virtual int bid(const View& view) = 0;
    // Returns one of `view.legal_cards`.
    virtual Card play(const View& view) = 0;
    // Returns whether to fire a cannonball.
    virtual bool cannonball(const View&) { return false; }
    // For Rosie, returns the seat that leads next.
    virtual int choose_leader(const View& view) { return view.seat; }
    // For the Rascal, returns the points to stake: 0, 10 or 20.
    virtual int wager(const View&) { return 0; }
    // For Harry, returns -1, 0 or 1 to add to the bid.
    virtual int adjust_bid(const View&) { return 0; }
    // For Bendt, returns one of `view.legal_cards`. The default gives back what was drawn.
    virtual Card discard(const View& view) {
        const Cards& legal = view.legal_cards;
        const Card drawn = view.drawn.at(view.discarded.size());
        return std::find(legal.begin(), legal.end(), drawn) != legal.end() ? drawn : legal.front();
    }

    Rules rules() const { return Rules(settings); }

    // Makes the decision that a request asks for, and returns it as the referee spells it.
    std::string answer(const Message& request) {
        const View view(request);
        switch (view.phase) {
            case Phase::Bid: return std::to_string(bid(view));
            case Phase::Play: return play(view).name();
            case Phase::Cannonball: return cannonball(view) ? "cannonball" : "open hand";
            case Phase::ChooseLeader: return std::to_string(choose_leader(view));
            case Phase::Discard: return discard(view).name();
            case Phase::Wager: return std::to_string(wager(view));
            case Phase::AdjustBid: return std::to_string(adjust_bid(view));
        }
        throw std::logic_error("A phase has no decision.");
    }
};

}  // namespace skull_king
