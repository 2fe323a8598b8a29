import java.io.IOException;

/**
 * A simple Skull King bot to improve on. It bids its strong cards, and then always plays its best card.
 *
 * <p>An instance plays one seat in one game. Keep anything that you want to remember in its fields.
 */
final class MyBot extends SkullKing.Bot {
    /** Returns 0 for an Escape, 1 to 14 for a plain suit, 15 to 28 for black, and more for a character. */
    static int strength(SkullKing.Card card) {
        return switch (card.kind()) {
            case SKULL_KING -> 50;
            case PIRATE, TIGRESS -> 40;
            case MERMAID -> 30;
            default -> card.suit() == SkullKing.Suit.BLACK ? card.number() + 14 : card.number();
        };
    }

    @Override
    int bid(SkullKing.View view) {
        double strong = param("strong", 22);
        return (int) view.hand().stream().filter(card -> strength(card) >= strong).count();
    }

    @Override
    SkullKing.Card play(SkullKing.View view) {
        var best = view.legalCards().get(0);
        for (var card : view.legalCards()) {
            if (strength(card) >= strength(best)) {
                best = card;
            }
        }
        return best;
    }

    public static void main(String[] args) throws IOException {
        SkullKing.run(MyBot::new, Protocol.Options.DEFAULT);
    }
}
