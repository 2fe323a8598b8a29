import java.util.List;
import java.util.Random;

/** What the bots of all games have in common. An instance plays one seat in one game. */
abstract class BaseBot {
    /** Something that the seat saw, such as the kind "card_played" with the values "2" and "green-7". */
    record Event(String kind, List<String> values) {}

    /** How a game ended. The lists are by seat, and place 1 is the best. */
    record Result(int seat, List<Integer> scores, List<Integer> places) {}

    /** The referee seeds this, so a game that draws from nothing else can be repeated. */
    final Random random = new Random(0);

    Message settings = Message.of("");

    /** Runs before the first decision, once {@link #settings} and {@link #random} are set. */
    void gameStarted() {}

    /** Receives each event before the next decision, if {@link Protocol.Options} asks for events. */
    void observe(Event event) {}

    void gameOver(Result result) {}

    /** Makes the decision that a request asks for, and returns it as the referee spells it. */
    abstract String answer(Message request);

    /** Returns a number that was given with --param, or else the fallback. */
    final double param(String name, double fallback) {
        return settings.decimal("param " + name, fallback);
    }

    /** Returns one of the items at random. */
    final <T> T choose(List<T> items) {
        return items.get(random.nextInt(items.size()));
    }
}
