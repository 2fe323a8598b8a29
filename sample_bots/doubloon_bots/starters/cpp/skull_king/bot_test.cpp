// Run with: g++ -std=c++17 -o bot_test bot_test.cpp && ./bot_test
#include <cassert>

#define BOT_TEST
#include "bot.cpp"

void it_bids_nothing_on_weak_cards() {
    const View view(Message("phase bid\nhand green-2 yellow-3 escape"));
    assert(MyBot().bid(view) == 0);
}

void it_takes_a_trick_that_it_needs() {
    const View view(Message(
        "phase play\nseat 1\nscores 0 0 0 0\nbids 0 1 0 1\nhand green-2 pirate\nplayed_cards green-14\n"
        "legal green-2\nlegal pirate"));
    Cards trick = view.trick();
    trick.push_back(MyBot().play(view));
    assert(judge_trick(trick).winner == 1);
}

int main() {
    it_bids_nothing_on_weak_cards();
    it_takes_a_trick_that_it_needs();
    std::cout << "All tests passed.\n";
}
