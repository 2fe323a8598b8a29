// The rules that a search needs: the legal cards, who takes a trick, and what a round scores.
#pragma once

#include <optional>

#include "client.hpp"

namespace skull_king {

// Returns the suit that must be followed. Escapes and Loot pass the lead to the next card.
inline Suit suit_to_follow(const Cards& trick) {
    for (Card card : trick) {
        if (card.kind() != Kind::Escape && card.kind() != Kind::Loot) return card.suit();
    }
    return Suit::None;
}

// Returns the cards that may be played to a trick, sorted and distinct, with the Tigress declared both ways.
inline Cards legal_cards(const Cards& hand, const Cards& trick) {
    const Suit suit = suit_to_follow(trick);
    const auto follows = [suit](Card card) { return card.kind() == Kind::Numbered && card.suit() == suit; };
    const bool must_follow = std::any_of(hand.begin(), hand.end(), follows);
    Cards legal;
    for (Card card : hand) {
        if (card.kind() == Kind::Tigress) {
            legal.insert(legal.end(), {Card::named("tigress:escape"), Card::named("tigress:pirate")});
        } else if (card.kind() != Kind::Numbered || !must_follow || follows(card)) {
            legal.push_back(card);
        }
    }
    std::sort(legal.begin(), legal.end());
    legal.erase(std::unique(legal.begin(), legal.end()), legal.end());
    return legal;
}

// How a trick ends. Positions count from 0 in order of play.
struct TrickResult {
    std::optional<int> winner;  // Empty if the trick is destroyed.
    int next_leader;
    int bonus;
};

inline int count(const Cards& cards, Kind kind) {
    int found = 0;
    for (Card card : cards) found += card.kind() == kind;
    return found;
}

// Returns the position of the first card that has the highest rank.
template <class Rank>
int first_highest(const Cards& cards, Rank rank) {
    const auto lower = [&](Card one, Card other) { return rank(one) < rank(other); };
    return static_cast<int>(std::max_element(cards.begin(), cards.end(), lower) - cards.begin());
}

// Returns the position of the card that would win if there were no Kraken and no White Whale.
inline int strongest(const Cards& trick) {
    const auto is_numbered = [](Card card) { return card.kind() == Kind::Numbered; };
    const Suit first_suit = trick.at(first_highest(trick, is_numbered)).suit();
    const bool has_king = count(trick, Kind::SkullKing) > 0;
    return first_highest(trick, [&](Card card) {
        switch (card.kind()) {
            case Kind::Mermaid: return has_king ? 70 : 40;
            case Kind::SkullKing: return 60;
            case Kind::Pirate: return 50;
            case Kind::Numbered:
                if (card.suit() == Suit::Black) return 20 + card.number();
                return card.suit() == first_suit ? 1 + card.number() : 1;
            case Kind::Escape:
            case Kind::Loot: return 1;
            default: return 0;
        }
    });
}

// Judges one or more cards in order of play, with any Tigress declared. The trick may be unfinished.
inline TrickResult judge_trick(const Cards& trick) {
    int fourteens = 0;
    std::optional<Kind> last_monster;
    for (Card card : trick) {
        if (card.number() == 14) fourteens += card.suit() == Suit::Black ? 20 : 10;
        if (card.kind() == Kind::Kraken || card.kind() == Kind::WhiteWhale) last_monster = card.kind();
    }
    const int best = strongest(trick);
    if (last_monster == Kind::WhiteWhale && count(trick, Kind::Numbered) > 0) {
        const int highest = first_highest(trick, [](Card card) { return card.number(); });
        return {highest, highest, fourteens};
    }
    if (last_monster) return {std::nullopt, best, 0};
    switch (trick[best].kind()) {
        case Kind::Pirate: return {best, best, fourteens + 20 * count(trick, Kind::Mermaid)};
        case Kind::SkullKing: return {best, best, fourteens + 30 * count(trick, Kind::Pirate)};
        case Kind::Mermaid: return {best, best, fourteens + (count(trick, Kind::SkullKing) > 0 ? 40 : 0)};
        default: return {best, best, fourteens};
    }
}

// One seat's round.
struct Round {
    int cards_dealt, bid, tricks;
    int bonus = 0;
    bool cannonball = false;
    int wager = 0;
    int alliances = 0;  // The seat's Loot alliances in which both bids were exact.
};

// Returns the seat's points for the round.
inline int round_score(const Round& round, bool rascal_scoring = false) {
    const int off_by = std::abs(round.bid - round.tricks);
    const bool exact = off_by == 0;
    int points = 0;
    if (!rascal_scoring && round.bid == 0) {
        points = (exact ? 10 : -10) * round.cards_dealt;
    } else if (!rascal_scoring) {
        points = exact ? 20 * round.bid + round.bonus : -10 * off_by;
    } else if (exact) {
        points = (round.cannonball ? 15 : 10) * round.cards_dealt + round.bonus;
    } else if (off_by == 1 && !round.cannonball) {
        points = (10 * round.cards_dealt + round.bonus) / 2;
    }
    return points + (exact ? round.wager : -round.wager) + 20 * round.alliances;
}

}  // namespace skull_king
