package dev.waybill.rabbitmq;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Picks the oldest letters after a cursor from letters offered in any order, holding no more than one page. */
final class PageBuilder {
    private final @Nullable String cursor;
    private final int limit;
    private final long maxBytes;
    private final PriorityQueue<DeadLetterMessage> newestFirst =
            new PriorityQueue<>(Comparator.comparing(DeadLetterMessage::key).reversed());
    private long bytes;
    /** The oldest key that did not fit. Nothing newer may join the page, or the next one would skip that letter. */
    private @Nullable String cutOff;

    PageBuilder(@Nullable String cursor, int limit, long maxBytes) {
        this.cursor = cursor;
        this.limit = limit;
        this.maxBytes = maxBytes;
    }

    void offer(DeadLetterMessage letter) {
        if ((cursor != null && letter.key().compareTo(cursor) <= 0)
                || (cutOff != null && letter.key().compareTo(cutOff) >= 0)) {
            return;
        }
        newestFirst.add(letter);
        bytes += size(letter);
        while (newestFirst.size() > limit
                || (newestFirst.size() > 1 && bytes - size(newestFirst.element()) >= maxBytes)) {
            DeadLetterMessage dropped = newestFirst.remove();
            bytes -= size(dropped);
            cutOff = dropped.key();
        }
    }

    DeadLetterPage build() {
        List<DeadLetter> letters = newestFirst.stream()
                .sorted(Comparator.comparing(DeadLetterMessage::key))
                .map(DeadLetterMessage::toDeadLetter)
                .toList();
        return new DeadLetterPage(
                letters, cutOff == null ? null : newestFirst.element().key());
    }

    private static int size(DeadLetterMessage letter) {
        return letter.message().body().length;
    }
}
