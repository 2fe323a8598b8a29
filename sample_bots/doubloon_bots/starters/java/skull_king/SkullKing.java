import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** Skull King's cards, view and decisions. Seats count clockwise from 0, and rounds from 1. */
final class SkullKing {
    private SkullKing() {}

    /** Black is trump. */
    enum Suit { GREEN, YELLOW, PURPLE, BLACK, NONE }

    enum Kind { NUMBERED, ESCAPE, LOOT, MERMAID, PIRATE, TIGRESS, SKULL_KING, KRAKEN, WHITE_WHALE }

    enum Phase { BID, PLAY, CANNONBALL, CHOOSE_LEADER, DISCARD, WAGER, ADJUST_BID }

    /** A special card has the suit NONE and the number 0. A declared Tigress is an Escape or a Pirate. */
    record Card(String name, Kind kind, Suit suit, int number) {
        /** Returns the card with a name such as "green-7", "pirate:harry" or "tigress:escape". */
        static Card named(String name) {
            if (Character.isDigit(name.charAt(name.length() - 1))) {
                String[] parts = name.split("-");
                return new Card(name, Kind.NUMBERED, member(Suit.class, parts[0]), Integer.parseInt(parts[1]));
            }
            String kind = name.split(":")[name.startsWith("tigress:") ? 1 : 0];
            return new Card(name, member(Kind.class, kind), Suit.NONE, 0);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    /** The variants that are in use. {@code rounds} has the hand size of each round. */
    record Rules(
            boolean rascalScoring,
            boolean cannonball,
            boolean kraken,
            boolean whiteWhale,
            boolean loot,
            boolean pirateAbilities,
            List<Integer> rounds) {}

    /**
     * All that the seat may know. With two seats, Graybeard plays as seat 2 but is in no list that is by seat.
     *
     * @param leader the seat that leads the trick in progress, or else the next trick
     * @param legalCards the choices when a card is asked for
     * @param legalNumbers the choices when a number is asked for
     * @param bids by seat, and empty until all have bid
     * @param cannonballs by seat, and empty until all have chosen
     * @param wagers by seat, and empty until the Rascal has been used
     * @param playedCards this round's cards, in order of play
     * @param playedBy the seat that played each of those
     * @param drawn what this seat drew with Bendt
     * @param discarded what this seat discarded with Bendt
     * @param undealtSeen what Juanita showed this seat
     * @param moveTime the seconds for this move
     * @param timeBank the seconds that are left for moves that run over
     */
    record View(
            Phase phase,
            int seat,
            int round,
            int cardsDealt,
            int leader,
            List<Card> hand,
            List<Card> legalCards,
            List<Integer> legalNumbers,
            List<Integer> scores,
            List<Integer> tricksTaken,
            List<Integer> bids,
            List<Boolean> cannonballs,
            List<Integer> wagers,
            List<Card> playedCards,
            List<Integer> playedBy,
            List<Card> drawn,
            List<Card> discarded,
            List<Card> undealtSeen,
            double moveTime,
            double timeBank) {

        static View of(Message request) {
            Phase phase = member(Phase.class, request.text("phase"));
            boolean wantsCard = phase == Phase.PLAY || phase == Phase.DISCARD;
            boolean wantsNumber = !wantsCard && phase != Phase.CANNONBALL;
            List<String> legal = request.all("legal");
            return new View(
                    phase,
                    request.number("seat"),
                    request.number("round"),
                    request.number("cards_dealt"),
                    request.number("leader"),
                    request.list("hand", Card::named),
                    wantsCard ? legal.stream().map(Card::named).toList() : List.of(),
                    wantsNumber ? legal.stream().map(Integer::valueOf).toList() : List.of(),
                    request.numbers("scores"),
                    request.numbers("tricks_taken"),
                    request.numbers("bids"),
                    request.list("cannonballs", "1"::equals),
                    request.numbers("wagers"),
                    request.list("played_cards", Card::named),
                    request.numbers("played_by"),
                    request.list("drawn", Card::named),
                    request.list("discarded", Card::named),
                    request.list("undealt_seen", Card::named),
                    request.decimal("move_time", 0),
                    request.decimal("time_bank", 0));
        }

        int seats() {
            return scores.size();
        }

        /** Returns the cards of the trick in progress, in order of play. */
        List<Card> trick() {
            int played = playedCards.size();
            return playedCards.subList(played - played % Math.max(seats(), 3), played);
        }
    }

    /** Extend this, and write {@link #bid} and {@link #play}. The other decisions arise only in variants. */
    abstract static class Bot extends BaseBot {
        /** Returns the number of tricks that this seat expects to take. */
        abstract int bid(View view);

        /** Returns one of the view's legal cards. */
        abstract Card play(View view);

        /** Returns whether to fire a cannonball. */
        boolean cannonball(View view) {
            return false;
        }

        /** For Rosie, returns the seat that leads next. */
        int chooseLeader(View view) {
            return view.seat();
        }

        /** For Bendt, returns one of the view's legal cards. The default gives back what was drawn. */
        Card discard(View view) {
            Card drawn = view.drawn().get(view.discarded().size());
            return view.legalCards().contains(drawn) ? drawn : view.legalCards().get(0);
        }

        /** For the Rascal, returns the points to stake: 0, 10 or 20. */
        int wager(View view) {
            return 0;
        }

        /** For Harry, returns -1, 0 or 1 to add to the bid. */
        int adjustBid(View view) {
            return 0;
        }

        final Rules rules() {
            return new Rules(
                    settings.text("rule scoring").equals("rascal"),
                    settings.number("rule cannonball") == 1,
                    settings.number("rule kraken") == 1,
                    settings.number("rule white_whale") == 1,
                    settings.number("rule loot") == 1,
                    settings.number("rule pirate_abilities") == 1,
                    settings.numbers("rule rounds"));
        }

        @Override
        final String answer(Message request) {
            View view = View.of(request);
            return switch (view.phase()) {
                case BID -> String.valueOf(bid(view));
                case PLAY -> play(view).name();
                case CANNONBALL -> cannonball(view) ? "cannonball" : "open hand";
                case CHOOSE_LEADER -> String.valueOf(chooseLeader(view));
                case DISCARD -> discard(view).name();
                case WAGER -> String.valueOf(wager(view));
                case ADJUST_BID -> String.valueOf(adjustBid(view));
            };
        }
    }

    /** Plays Skull King, with a new bot for each game. */
    static void run(Supplier<Bot> newBot, Protocol.Options options) throws IOException {
        warmUp();
        new Protocol(newBot).run("skull-king", options);
    }

    /** Answers a made-up request, so that the JVM loads the client's classes before any clock runs. */
    private static void warmUp() {
        Supplier<Bot> newBot = () -> new Bot() {
            @Override
            int bid(View view) {
                return 0;
            }

            @Override
            Card play(View view) {
                return view.legalCards().get(0);
            }
        };
        new Protocol(newBot).respond(Message.of("""
                request 1 1
                seed 1
                move_time 0.1
                phase discard
                hand green-1 pirate
                drawn pirate
                legal pirate
                go 1:1"""));
    }

    private static <T extends Enum<T>> T member(Class<T> type, String name) {
        return Enum.valueOf(type, name.toUpperCase(Locale.ROOT).replace('-', '_'));
    }
}
