import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** The lines of the settings or of one request. A keyword that is absent reads as empty, or as 0. */
record Message(List<String> lines) {
    static Message of(String text) {
        return new Message(text.lines().toList());
    }

    static List<String> words(String text) {
        return text.isEmpty() ? List.of() : Arrays.asList(text.split(" "));
    }

    /** Returns the rest of every line that begins with the keyword, which may be several words. */
    List<String> all(String keyword) {
        var found = new ArrayList<String>();
        for (String line : lines) {
            if (line.equals(keyword) || line.startsWith(keyword) && line.charAt(keyword.length()) == ' ') {
                found.add(line.substring(keyword.length()).strip());
            }
        }
        return found;
    }

    /** Returns the rest of the first line that begins with the keyword. */
    String text(String keyword) {
        List<String> found = all(keyword);
        return found.isEmpty() ? "" : found.get(0);
    }

    /** Returns the words after the keyword, each converted by {@code read}. */
    <T> List<T> list(String keyword, Function<String, T> read) {
        return words(text(keyword)).stream().map(read).toList();
    }

    List<Integer> numbers(String keyword) {
        return list(keyword, Integer::valueOf);
    }

    int number(String keyword) {
        List<Integer> found = numbers(keyword);
        return found.isEmpty() ? 0 : found.get(0);
    }

    double decimal(String keyword, double fallback) {
        String word = text(keyword);
        return word.isEmpty() ? fallback : Double.parseDouble(word);
    }
}
