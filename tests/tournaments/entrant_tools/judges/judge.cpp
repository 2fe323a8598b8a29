// Answers rule questions with the C++ starter's rules. test_compiled_starters.py writes and reads the lines.
#include "rules.hpp"

using namespace skull_king;

int main() {
    for (std::string line; std::getline(std::cin, line);) {
        std::replace(line.begin(), line.end(), ';', '\n');
        const Message question(line);
        const Cards cards = question.list("cards", Card::named), hand = question.list("hand", Card::named);
        if (!cards.empty()) {
            const TrickResult result = judge_trick(cards);
            std::cout << result.winner.value_or(-1) << ' ' << result.next_leader << ' ' << result.bonus;
        } else if (!hand.empty()) {
            for (Card card : legal_cards(hand, question.list("trick", Card::named))) {
                std::cout << card.name() << ' ';
            }
        } else {
            Round round{question.number("cards_dealt"), question.number("bid"), question.number("tricks")};
            round.bonus = question.number("bonus");
            round.cannonball = question.text("scoring") == "cannonball";
            round.wager = question.number("wager");
            std::cout << round_score(round, question.text("scoring") != "classic");
        }
        std::cout << '\n';
    }
}
