/** Run with: javac -d classes MyBotTest.java, and then java -cp classes MyBotTest */
final class MyBotTest {
    static void itBidsNothingOnWeakCards() {
        var view = SkullKing.View.of(Message.of("phase bid\nhand green-2 yellow-3 escape"));
        assertEquals(0, new MyBot().bid(view));
    }

    static void itTakesATrickThatItNeeds() {
        var view = SkullKing.View.of(Message.of("""
                phase play
                seat 1
                scores 0 0 0 0
                bids 0 1 0 1
                hand green-2 pirate
                played_cards green-14
                legal green-2
                legal pirate"""));
        assertEquals(SkullKing.Card.named("pirate"), new MyBot().play(view));
    }

    private static void assertEquals(Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new AssertionError("Expected " + expected + ", but got " + actual + ".");
        }
    }

    public static void main(String[] args) {
        itBidsNothingOnWeakCards();
        itTakesATrickThatItNeeds();
        System.out.println("All tests passed.");
    }
}
