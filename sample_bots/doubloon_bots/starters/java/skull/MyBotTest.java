/** Run with: javac -d classes MyBotTest.java, and then java -cp classes MyBotTest */
final class MyBotTest {
    static void itDoesNotRaiseOverItsOwnSkull() {
        var view = Skull.View.of(Message.of("phase bid\nmy_stack skull\ncalls 1"));
        assertEquals(new Skull.Pass(), new MyBot().move(view));
    }

    static void itRaisesOverItsOwnFlowers() {
        var view = Skull.View.of(Message.of("phase bid\nmy_stack flower flower\ncalls 1"));
        assertEquals(new Skull.Bid(2), new MyBot().move(view));
    }

    private static void assertEquals(Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new AssertionError("Expected " + expected + ", but got " + actual + ".");
        }
    }

    public static void main(String[] args) {
        itDoesNotRaiseOverItsOwnSkull();
        itRaisesOverItsOwnFlowers();
        System.out.println("All tests passed.");
    }
}
