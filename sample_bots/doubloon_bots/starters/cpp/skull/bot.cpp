// A simple Skull bot to improve on. It bids up to one more than its own flowers, and never bluffs.
#include "client.hpp"

using namespace skull;

// Returns the bid that is sure to succeed, given that a challenger turns its own stack first.
int safe_bid(const View& view) {
    const Cards& stack = view.my_stack;
    const bool has_skull = std::find(stack.begin(), stack.end(), Card::Skull) != stack.end();
    return has_skull ? 0 : static_cast<int>(stack.size());
}

// Plays one seat in one game. Keep anything that you want to remember in its members.
class MyBot : public Bot {
public:
    Move move(const View& view) override {
        const int safe = safe_bid(view);
        switch (view.phase) {
            case Phase::Prepare:
                return Move::place(choose(view.hand));
            case Phase::Add:
                return safe > 0 || view.hand.empty() ? Move::bid(1) : Move::place(view.hand.front());
            case Phase::Bid:
                if (safe > 0 && view.high_bid() < safe + param("daring", 1)) {
                    return Move::bid(view.high_bid() + 1);
                }
                return Move::pass();
            default:
                // The other phases ask whose card to turn, or which of the bot's own cards to give up.
                return choose(view.legal_moves);
        }
    }
};

#ifndef BOT_TEST
int main() { doubloon::run<MyBot>(); }
#endif
