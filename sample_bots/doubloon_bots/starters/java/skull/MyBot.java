import java.io.IOException;

/**
 * A simple Skull bot to improve on. It bids up to one more than its own flowers, and never bluffs.
 *
 * <p>An instance plays one seat in one game. Keep anything that you want to remember in its fields.
 */
final class MyBot extends Skull.Bot {
    /** Returns the bid that is sure to succeed, given that a challenger turns its own stack first. */
    static int safeBid(Skull.View view) {
        return view.myStack().contains(Skull.Card.SKULL) ? 0 : view.myStack().size();
    }

    @Override
    Skull.Move move(Skull.View view) {
        int safe = safeBid(view);
        return switch (view.phase()) {
            case PREPARE -> new Skull.Place(choose(view.hand()));
            case ADD -> safe > 0 || view.hand().isEmpty()
                    ? new Skull.Bid(1)
                    : new Skull.Place(view.hand().get(0));
            case BID -> safe > 0 && view.highBid() < safe + param("daring", 1)
                    ? new Skull.Bid(view.highBid() + 1)
                    : new Skull.Pass();
            case FLIP, DISCARD -> choose(view.legalMoves());
        };
    }

    public static void main(String[] args) throws IOException {
        Skull.run(MyBot::new, Protocol.Options.DEFAULT);
    }
}
