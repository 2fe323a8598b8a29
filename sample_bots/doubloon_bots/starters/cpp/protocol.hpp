// Talks to the referee over standard input and output. Nothing here depends on the game.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace doubloon {

// Removes the text up to the first separator from `text`, and returns it.
inline std::string_view take(std::string_view& text, char separator = ' ') {
    std::string_view first = text.substr(0, text.find(separator));
    text.remove_prefix(first.size() < text.size() ? first.size() + 1 : text.size());
    return first;
}

// Returns the number that a word spells, or 0 if it spells none.
template <class Number = int>
Number to_number(std::string_view word) {
    Number number = 0;
    std::from_chars(word.data(), word.data() + word.size(), number);
    return number;
}

// Returns the position of a word among `names`, as a member of an enum that has the same order.
template <class Enum, std::size_t Count>
Enum to_enum(std::string_view word, const std::string_view (&names)[Count]) {
    for (std::size_t i = 0; i < Count; ++i) {
        if (names[i] == word) return static_cast<Enum>(i);
    }
    throw std::invalid_argument("This client does not know the word '" + std::string(word) + "'.");
}

// The lines of the settings or of one request. A keyword that is absent reads as empty, or as 0.
class Message {
public:
    Message() = default;
    explicit Message(std::string_view text) {
        while (!text.empty()) add(std::string(take(text, '\n')));
    }

    void add(std::string line) { lines_.push_back(std::move(line)); }

    // Returns the rest of every line that begins with the keyword, which may be several words.
    std::vector<std::string_view> all(std::string_view keyword) const {
        std::vector<std::string_view> found;
        for (const std::string& line : lines_) {
            if (begins_with(line, keyword)) found.push_back(rest(line, keyword));
        }
        return found;
    }

    // Returns the rest of the first line that begins with the keyword.
    std::string_view text(std::string_view keyword) const {
        for (const std::string& line : lines_) {
            if (begins_with(line, keyword)) return rest(line, keyword);
        }
        return "";
    }

    // Returns the words after the keyword, each converted by `read`.
    template <class Read>
    auto list(std::string_view keyword, Read read) const {
        std::vector<decltype(read(keyword))> items;
        for (std::string_view words = text(keyword); !words.empty();) items.push_back(read(take(words)));
        return items;
    }

    int number(std::string_view keyword) const { return to_number(text(keyword)); }
    std::vector<int> numbers(std::string_view keyword) const { return list(keyword, to_number<int>); }

    double decimal(std::string_view keyword, double fallback = 0) const {
        const std::string word(text(keyword));
        char* end = nullptr;
        const double value = std::strtod(word.c_str(), &end);
        if (*end != '\0') throw std::invalid_argument(std::string(keyword) + " is not a number: " + word);
        return word.empty() ? fallback : value;
    }

private:
    static bool begins_with(std::string_view line, std::string_view keyword) {
        const std::size_t size = keyword.size();
        const bool ends_a_word = line.size() == size || (line.size() > size && line[size] == ' ');
        return ends_a_word && line.substr(0, size) == keyword;
    }

    static std::string_view rest(std::string_view line, std::string_view keyword) {
        return line.substr(line.size() > keyword.size() ? keyword.size() + 1 : line.size());
    }

    std::vector<std::string> lines_;
};

// Something that the seat saw, such as the kind "card_played" with the values "2" and "green-7".
struct Event {
    std::string kind;
    std::vector<std::string> values;

    static Event read(std::string_view words) {
        Event event{std::string(take(words)), {}};
        while (!words.empty()) event.values.emplace_back(take(words));
        return event;
    }
};

// How a game ended. The lists are by seat, and place 1 is the best.
struct Result {
    int seat;
    std::vector<int> scores;
    std::vector<int> places;
};

// What the bots of all games have in common. An instance plays one seat in one game.
class BaseBot {
public:
    // To change one of these two, declare it again in your bot.
    static constexpr bool wants_events = false;
    static constexpr int games_at_once = 1000;

    virtual ~BaseBot() = default;

    // Runs before the first decision, once `settings` and `random` are set.
    virtual void game_started() {}
    // Receives each event before the next decision, if `wants_events` is true.
    virtual void observe(const Event&) {}
    virtual void game_over(const Result&) {}

    // Returns a number that was given with --param, or else the fallback.
    double param(const std::string& name, double fallback) const {
        return settings.decimal("param " + name, fallback);
    }

    // Returns one of the items at random.
    template <class Item>
    Item choose(const std::vector<Item>& items) {
        return items.at(random() % items.size());
    }

    Message settings;
    // The referee seeds this, so a game that draws from nothing else can be repeated.
    std::mt19937_64 random;
};

// Hands a request to the bot of its game, and returns the line that answers it.
template <class Bot>
std::string respond(std::map<int, Bot>& bots, const Message& settings, const Message& request) {
    const int game = request.number("request");
    const auto [entry, is_new] = bots.try_emplace(game);
    Bot& bot = entry->second;
    if (is_new) {
        bot.settings = settings;
        bot.random.seed(to_number<std::uint64_t>(request.text("seed")));
        bot.game_started();
    }
    for (std::string_view event : request.all("event")) bot.observe(Event::read(event));
    const std::string tag(request.text("go"));
    if (!tag.empty()) return "move " + tag + " " + bot.answer(request);
    bot.game_over({request.number("seat"), request.numbers("scores"), request.numbers("places")});
    return "done " + std::string(request.text("end"));
}

// Plays until the referee closes standard input. An exception forfeits only the game that it came from.
template <class Bot>
void run() {
    std::ios::sync_with_stdio(false);
    if (Bot::wants_events) std::cout << "option events\n";
    std::cout << "option games_at_once " << Bot::games_at_once << "\nready 1 " << Bot::game << std::endl;

    std::map<int, Bot> bots;
    Message settings, request;
    Message* current = &settings;
    for (std::string line; std::getline(std::cin, line);) {
        std::string_view tag = line;
        const std::string_view keyword = take(tag);
        if (keyword == "request") current = &request;
        current->add(line);
        if (keyword != "go" && keyword != "end") continue;
        try {
            std::cout << respond(bots, settings, request) << std::endl;
        } catch (const std::exception& error) {
            std::string_view message = error.what();
            std::cout << "fail " << tag << ' ' << take(message, '\n').substr(0, 1000) << std::endl;
        }
        if (keyword == "end") bots.erase(request.number("request"));
        request = Message();
    }
}

}  // namespace doubloon
