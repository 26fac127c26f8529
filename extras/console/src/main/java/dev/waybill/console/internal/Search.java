package dev.waybill.console.internal;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waybill.DeadLetter;
import dev.waybill.spi.Text;
import dev.waybill.spi.Wire;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Groups the letters of one pass by their cause, and keeps a page of the newest. Its memory is bounded. */
final class Search implements Consumer<DeadLetter> {
    static final int PAGE_SIZE = 50;
    static final int MAX_GROUPS = 200;

    private static final Cause OTHERS = new Cause(null, null);
    /** Keys are numbers in most stores, so a shorter one is older. */
    private static final Comparator<Position> OLDEST_FIRST = Comparator.comparingLong(Position::millis)
            .thenComparing(position -> position.key().length())
            .thenComparing(Position::key);

    private record Position(long millis, String key) {}

    private record Cause(@Nullable String reason, @Nullable String exception) {}

    private record Group(long count, Instant first, Instant last, String error) {
        Group and(Group other) {
            Group newer = other.last.isBefore(last) ? this : other;
            return new Group(
                    count + other.count, first.isBefore(other.first) ? first : other.first, newer.last, newer.error);
        }
    }

    private final Position before;
    private final Map<Cause, Group> groups = new HashMap<>();
    private final NavigableMap<Position, ObjectNode> page = new TreeMap<>(OLDEST_FIRST);
    private long older;

    /** {@code cursor} is the {@code next} of the page before, or empty. */
    Search(String cursor) {
        String[] parts = cursor.split("_", 2);
        before = cursor.isEmpty()
                ? new Position(Long.MAX_VALUE, "")
                : new Position(
                        Wire.number(parts[0])
                                .orElseThrow(() -> new Problem(400, "'page' needs the 'next' of another page.")),
                        parts[parts.length - 1]);
    }

    @Override
    public void accept(DeadLetter letter) {
        Instant time = letter.time();
        Cause cause = new Cause(Text.line(letter.reason()), letter.exception().orElse(null));
        groups.merge(
                groups.size() < MAX_GROUPS || groups.containsKey(cause) ? cause : OTHERS,
                new Group(1, time, time, letter.error()),
                Group::and);
        Position position = new Position(time.toEpochMilli(), letter.key());
        if (OLDEST_FIRST.compare(position, before) < 0) {
            older++;
            page.put(position, LetterJson.summary(letter));
            if (page.size() > PAGE_SIZE) {
                page.pollFirstEntry();
            }
        }
    }

    ObjectNode result() {
        ObjectNode json = Json.object()
                .put("matched", groups.values().stream().mapToLong(Group::count).sum());
        ArrayNode causes = json.putArray("groups");
        groups.entrySet().stream()
                .sorted(Comparator.comparingLong(group -> -group.getValue().count()))
                .forEach(group -> causes.addObject()
                        .put("reason", group.getKey().reason())
                        .put("exception", group.getKey().exception())
                        .put("count", group.getValue().count())
                        .put("first", group.getValue().first().toString())
                        .put("last", group.getValue().last().toString())
                        .put("error", Text.line(group.getValue().error())));
        json.putArray("letters").addAll(page.descendingMap().values());
        return json.put(
                "next",
                older > PAGE_SIZE
                        ? page.firstKey().millis() + "_" + page.firstKey().key()
                        : null);
    }
}
