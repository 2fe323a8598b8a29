// A simple Skull King bot to improve on. It bids its strong cards, and then always plays its best card.
#include "client.hpp"
#include "rules.hpp"

using namespace skull_king;

// Returns 0 for an Escape, 1 to 14 for a plain suit, 15 to 28 for black, and more for a character.
int strength(Card card) {
    switch (card.kind()) {
        case Kind::SkullKing: return 50;
        case Kind::Pirate:
        case Kind::Tigress: return 40;
        case Kind::Mermaid: return 30;
        default: return card.suit() == Suit::Black ? card.number() + 14 : card.number();
    }
}

// Plays one seat in one game. Keep anything that you want to remember in its members.
class MyBot : public Bot {
public:
    int bid(const View& view) override {
        const double strong = param("strong", 22);
        int tricks = 0;
        for (Card card : view.hand) tricks += strength(card) >= strong;
        return tricks;
    }

    Card play(const View& view) override {
        Card best = view.legal_cards.front();
        for (Card card : view.legal_cards) {
            if (strength(card) >= strength(best)) best = card;
        }
        return best;
    }
};

#ifndef BOT_TEST
int main() { doubloon::run<MyBot>(); }
#endif
