import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Talks to the referee over standard input and output. Nothing here depends on the game. */
final class Protocol {
    /** Whether the bot is sent events, and how many games one process may have open. */
    record Options(boolean events, int gamesAtOnce) {
        static final Options DEFAULT = new Options(false, 1000);
    }

    private final Supplier<? extends BaseBot> newBot;
    private final Map<Integer, BaseBot> bots = new HashMap<>();
    private final Message settings = new Message(new ArrayList<>());

    Protocol(Supplier<? extends BaseBot> newBot) {
        this.newBot = newBot;
    }

    /** Plays until the referee closes standard input. */
    void run(String game, Options options) throws IOException {
        if (options.events()) {
            send("option events");
        }
        send("option games_at_once " + options.gamesAtOnce());
        send("ready 1 " + game);

        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
        Message current = settings;
        for (String line; (line = input.readLine()) != null; ) {
            if (line.startsWith("request ")) {
                current = new Message(new ArrayList<>());
            }
            current.lines().add(line);
            if (line.startsWith("go ") || line.startsWith("end ")) {
                send(respond(current));
            }
        }
    }

    /** Returns the line that answers a request. An exception forfeits only the game that it came from. */
    String respond(Message request) {
        int game = request.number("request");
        boolean isOver = request.all("go").isEmpty();
        String tag = request.text(isOver ? "end" : "go");
        try {
            BaseBot bot = bots.computeIfAbsent(game, id -> startGame(request));
            for (String line : request.all("event")) {
                List<String> words = Message.words(line);
                bot.observe(new BaseBot.Event(words.get(0), words.subList(1, words.size())));
            }
            if (!isOver) {
                return String.join(" ", "move", tag, bot.answer(request));
            }
            int seat = request.number("seat");
            bot.gameOver(new BaseBot.Result(seat, request.numbers("scores"), request.numbers("places")));
            return String.join(" ", "done", tag);
        } catch (RuntimeException | AssertionError | StackOverflowError error) {
            error.printStackTrace();
            return "fail %s %.1000s".formatted(tag, error.toString().lines().findFirst().orElse(""));
        } finally {
            if (isOver) {
                bots.remove(game);
            }
        }
    }

    private BaseBot startGame(Message request) {
        BaseBot bot = newBot.get();
        bot.settings = settings;
        request.list("seed", Long::valueOf).forEach(bot.random::setSeed);
        bot.gameStarted();
        return bot;
    }

    private static void send(String line) {
        System.out.println(line);
        System.out.flush();
    }
}
