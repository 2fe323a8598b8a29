// Skull's cards, view and moves. Seats count clockwise from 0, and rounds from 1.
#pragma once

#include <algorithm>

#include "protocol.hpp"

namespace skull {

using doubloon::Event, doubloon::Message, doubloon::Result;

enum class Card { Flower, Skull };
enum class Phase { Prepare, Add, Bid, Flip, Discard };
enum class Action { Place, Bid, Pass, Flip, Discard };
using Cards = std::vector<Card>;

inline constexpr std::string_view card_names[] = {"flower", "skull"};
inline constexpr std::string_view phase_names[] = {"prepare", "add", "bid", "flip", "discard"};
inline constexpr std::string_view action_names[] = {"place", "bid", "pass", "flip", "discard"};

inline Card card_named(std::string_view name) { return doubloon::to_enum<Card>(name, card_names); }

struct Move {
    Action action;
    Card card = Card::Flower;  // The card to place or to discard.
    int number = 0;            // The bid, or the seat whose card is turned.

    static Move place(Card card) { return {Action::Place, card}; }
    static Move bid(int cards) { return {Action::Bid, Card::Flower, cards}; }
    static Move pass() { return {Action::Pass}; }
    static Move flip(int seat) { return {Action::Flip, Card::Flower, seat}; }
    static Move discard(Card card) { return {Action::Discard, card}; }

    // Returns the move with a name such as "place skull", "bid 3" or "pass".
    static Move named(std::string_view name) {
        Move move{doubloon::to_enum<Action>(doubloon::take(name), action_names)};
        if (move.has_card()) move.card = card_named(name);
        move.number = doubloon::to_number(name);
        return move;
    }

    std::string name() const {
        const std::string verb(action_names[static_cast<int>(action)]);
        if (has_card()) return verb + " " + std::string(card_names[static_cast<int>(card)]);
        return action == Action::Pass ? verb : verb + " " + std::to_string(number);
    }

    bool has_card() const { return action == Action::Place || action == Action::Discard; }
    bool operator==(const Move& other) const {
        return action == other.action && card == other.card && number == other.number;
    }
    bool operator!=(const Move& other) const { return !(*this == other); }
};

// What every seat saw of a finished round. Its lists are like those of `View`.
struct PastRound {
    int starter;
    std::vector<int> stack_sizes, calls, called_by;
    Cards turned_cards;
    std::vector<int> turned_from;

    explicit PastRound(std::string_view words) : starter(doubloon::to_number(doubloon::take(words))) {
        const auto fill = [&words](auto& list, auto read) {
            const int length = doubloon::to_number(doubloon::take(words));
            for (int i = 0; i < length; ++i) list.push_back(read(doubloon::take(words)));
        };
        fill(stack_sizes, doubloon::to_number<int>);
        fill(calls, doubloon::to_number<int>);
        fill(called_by, doubloon::to_number<int>);
        fill(turned_cards, card_named);
        fill(turned_from, doubloon::to_number<int>);
    }
};

// All that the seat may know.
struct View {
    Phase phase;
    int seat, round;
    int starter;                   // The seat that started this round.
    Cards hand;                    // The seat's cards that are not on its stack.
    Cards my_stack;                // The cards that it has placed in this round, bottom first.
    std::vector<int> stack_sizes;  // How many cards each seat has placed in this round.
    std::vector<int> cards_owned;  // By seat. A seat with none is out.
    std::vector<int> scores;       // Each seat's successful challenges.
    std::vector<int> calls;        // This round's bids in order, with 0 for a pass.
    std::vector<int> called_by;    // The seat that made each of those.
    Cards turned_cards;            // The cards turned in this round, in order.
    std::vector<int> turned_from;  // The seat whose stack each of those came from.
    std::vector<PastRound> past_rounds;
    std::vector<Move> legal_moves;
    double move_time, time_bank;  // In seconds.

    explicit View(const Message& request) {
        phase = doubloon::to_enum<Phase>(request.text("phase"), phase_names);
        seat = request.number("seat");
        round = request.number("round");
        starter = request.number("starter");
        hand = request.list("hand", card_named);
        my_stack = request.list("my_stack", card_named);
        stack_sizes = request.numbers("stack_sizes");
        cards_owned = request.numbers("cards_owned");
        scores = request.numbers("scores");
        calls = request.numbers("calls");
        called_by = request.numbers("called_by");
        turned_cards = request.list("turned_cards", card_named);
        turned_from = request.numbers("turned_from");
        move_time = request.decimal("move_time");
        time_bank = request.decimal("time_bank");
        for (std::string_view words : request.all("past_round")) past_rounds.emplace_back(words);
        for (std::string_view name : request.all("legal")) legal_moves.push_back(Move::named(name));
    }

    // Returns this round's highest bid, or 0 if there is none.
    int high_bid() const { return calls.empty() ? 0 : *std::max_element(calls.begin(), calls.end()); }
};

// Derive from this, and write `move`.
class Bot : public doubloon::BaseBot {
public:
    static constexpr std::string_view game = "skull";

    // Returns one of `view.legal_moves`.
    virtual Move move(const View& view) = 0;

    // Makes the move that a request asks for, and returns it as the referee spells it.
    std::string answer(const Message& request) { return move(View(request)).name(); }
};

}  // namespace skull
