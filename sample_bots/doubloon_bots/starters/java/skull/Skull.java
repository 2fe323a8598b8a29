import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;

/** Skull's cards, view and moves. Seats count clockwise from 0, and rounds from 1. */
final class Skull {
    private Skull() {}

    enum Card {
        FLOWER,
        SKULL;

        static Card named(String name) {
            return valueOf(name.toUpperCase(Locale.ROOT));
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    enum Phase { PREPARE, ADD, BID, FLIP, DISCARD }

    sealed interface Move {
        /** Returns the move as the referee spells it, such as "place skull", "bid 3" or "pass". */
        String name();

        static Move named(String name) {
            String[] words = name.split(" ");
            return switch (words[0]) {
                case "place" -> new Place(Card.named(words[1]));
                case "bid" -> new Bid(Integer.parseInt(words[1]));
                case "pass" -> new Pass();
                case "flip" -> new Flip(Integer.parseInt(words[1]));
                case "discard" -> new Discard(Card.named(words[1]));
                default -> throw new IllegalArgumentException("This client does not know the move " + name);
            };
        }
    }

    /** Puts a card on the seat's own stack. */
    record Place(Card card) implements Move {
        @Override
        public String name() {
            return "place " + card;
        }
    }

    /** Offers to turn this many cards. */
    record Bid(int cards) implements Move {
        @Override
        public String name() {
            return "bid " + cards;
        }
    }

    /** Leaves the bidding for this round. */
    record Pass() implements Move {
        @Override
        public String name() {
            return "pass";
        }
    }

    /** Turns the top card of this seat's stack. */
    record Flip(int seat) implements Move {
        @Override
        public String name() {
            return "flip " + seat;
        }
    }

    /** Gives up a card for the rest of the game. */
    record Discard(Card card) implements Move {
        @Override
        public String name() {
            return "discard " + card;
        }
    }

    /** What every seat saw of a finished round. Its lists are like those of {@link View}. */
    record PastRound(
            int starter,
            List<Integer> stackSizes,
            List<Integer> calls,
            List<Integer> calledBy,
            List<Card> turnedCards,
            List<Integer> turnedFrom) {

        static PastRound of(String line) {
            Iterator<String> words = Message.words(line).iterator();
            return new PastRound(
                    Integer.parseInt(words.next()),
                    takeList(words, Integer::valueOf),
                    takeList(words, Integer::valueOf),
                    takeList(words, Integer::valueOf),
                    takeList(words, Card::named),
                    takeList(words, Integer::valueOf));
        }

        /** Reads a length, and then that many items. */
        private static <T> List<T> takeList(Iterator<String> words, Function<String, T> read) {
            var items = new ArrayList<T>();
            for (int left = Integer.parseInt(words.next()); left > 0; left--) {
                items.add(read.apply(words.next()));
            }
            return items;
        }
    }

    /**
     * All that the seat may know.
     *
     * @param starter the seat that started this round
     * @param hand the seat's cards that are not on its stack
     * @param myStack the cards that the seat has placed in this round, bottom first
     * @param stackSizes how many cards each seat has placed in this round
     * @param cardsOwned by seat, where a seat with none is out
     * @param scores each seat's successful challenges
     * @param calls this round's bids in order, with 0 for a pass
     * @param calledBy the seat that made each of those
     * @param turnedCards the cards turned in this round, in order
     * @param turnedFrom the seat whose stack each of those came from
     * @param moveTime the seconds for this move
     * @param timeBank the seconds that are left for moves that run over
     */
    record View(
            Phase phase,
            int seat,
            int round,
            int starter,
            List<Card> hand,
            List<Card> myStack,
            List<Integer> stackSizes,
            List<Integer> cardsOwned,
            List<Integer> scores,
            List<Integer> calls,
            List<Integer> calledBy,
            List<Card> turnedCards,
            List<Integer> turnedFrom,
            List<PastRound> pastRounds,
            List<Move> legalMoves,
            double moveTime,
            double timeBank) {

        static View of(Message request) {
            return new View(
                    Phase.valueOf(request.text("phase").toUpperCase(Locale.ROOT)),
                    request.number("seat"),
                    request.number("round"),
                    request.number("starter"),
                    request.list("hand", Card::named),
                    request.list("my_stack", Card::named),
                    request.numbers("stack_sizes"),
                    request.numbers("cards_owned"),
                    request.numbers("scores"),
                    request.numbers("calls"),
                    request.numbers("called_by"),
                    request.list("turned_cards", Card::named),
                    request.numbers("turned_from"),
                    request.all("past_round").stream().map(PastRound::of).toList(),
                    request.all("legal").stream().map(Move::named).toList(),
                    request.decimal("move_time", 0),
                    request.decimal("time_bank", 0));
        }

        /** Returns this round's highest bid, or 0 if there is none. */
        int highBid() {
            return calls.isEmpty() ? 0 : Collections.max(calls);
        }
    }

    /** Extend this, and write {@link #move}. */
    abstract static class Bot extends BaseBot {
        /** Returns one of the view's legal moves. */
        abstract Move move(View view);

        @Override
        final String answer(Message request) {
            return move(View.of(request)).name();
        }
    }

    /** Plays Skull, with a new bot for each game. */
    static void run(Supplier<Bot> newBot, Protocol.Options options) throws IOException {
        warmUp();
        new Protocol(newBot).run("skull", options);
    }

    /** Answers a made-up request, so that the JVM loads the client's classes before any clock runs. */
    private static void warmUp() {
        Supplier<Bot> newBot = () -> new Bot() {
            @Override
            Move move(View view) {
                view.legalMoves().forEach(Move::name);
                return choose(view.legalMoves());
            }
        };
        new Protocol(newBot).respond(Message.of("""
                request 1 1
                seed 1
                move_time 0.1
                phase add
                hand flower
                past_round 0 2 1 1 1 2 1 0 1 skull 1 0
                legal place flower
                legal bid 1
                go 1:1"""));
    }
}
