// Run with: g++ -std=c++17 -o bot_test bot_test.cpp && ./bot_test
#include <cassert>

#define BOT_TEST
#include "bot.cpp"

void it_does_not_raise_over_its_own_skull() {
    const View view(Message("phase bid\nmy_stack skull\ncalls 1"));
    assert(MyBot().move(view) == Move::pass());
}

void it_raises_over_its_own_flowers() {
    const View view(Message("phase bid\nmy_stack flower flower\ncalls 1"));
    assert(MyBot().move(view) == Move::bid(2));
}

int main() {
    it_does_not_raise_over_its_own_skull();
    it_raises_over_its_own_flowers();
    std::cout << "All tests passed.\n";
}
