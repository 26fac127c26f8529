package dev.waybill.spi;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import dev.waybill.DeadLetters;
import dev.waybill.MessagingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The checks and loops that every {@link DeadLetterStore} needs. */
public final class DeadLetterScans {
    private DeadLetterScans() {}

    /** Refuses a cursor that does not have the form of the store's keys. Null, the start, always passes. */
    public static void checkCursor(@Nullable String cursor, Predicate<String> isKey) {
        if (cursor != null && !isKey.test(cursor)) {
            throw new IllegalArgumentException("The cursor is not one that a page of dead letters gave");
        }
    }

    /** Where a page begins, in a store whose keys are serial numbers from 1. */
    public static long firstSerial(@Nullable String cursor) {
        checkCursor(cursor, key -> serial(key) > 0);
        return cursor == null ? 1 : serial(cursor);
    }

    /** A key as a serial number, or 0 if it is none. */
    public static long serial(String key) {
        return Math.max(0, Wire.number(key).orElse(0));
    }

    /**
     * Replays or deletes batch after batch, until one is empty, and adds up the counts that the action returns.
     *
     * @throws MessagingException between two batches, if the thread is interrupted
     */
    public static <T> long inBatches(Supplier<List<T>> next, ToLongFunction<List<T>> action) {
        long done = 0;
        while (!Thread.currentThread().isInterrupted()) {
            List<T> batch = next.get();
            if (batch.isEmpty()) {
                return done;
            }
            done += action.applyAsLong(batch);
        }
        throw new MessagingException("Interrupted after " + done + " dead letters; the rest are still there");
    }

    /** A scan through {@link DeadLetterStore#list}, whose actions take keys. The count at the start bounds it. */
    public static void byPages(
            DeadLetterStore store,
            DeadLetterPass pass,
            ToLongFunction<List<String>> replay,
            ToLongFunction<List<String>> delete) {
        String cursor = null;
        for (long left = store.count(); left > 0; ) {
            DeadLetterPage page = store.list(cursor, (int) Math.min(left, DeadLetters.MAX_PAGE_SIZE));
            boolean wantsMore = pass.take(
                    page.letters(),
                    letter -> letter,
                    letters -> replay.applyAsLong(keys(letters)),
                    letters -> delete.applyAsLong(keys(letters)));
            cursor = page.next();
            left = wantsMore && cursor != null ? left - page.letters().size() : 0;
        }
    }

    /** Finds a letter in a store whose keys are serial numbers, and serve as cursors. */
    public static Optional<DeadLetter> findSerial(DeadLetterStore store, String key) {
        return serial(key) == 0
                ? Optional.empty()
                : store.list(key, 1).letters().stream()
                        .filter(letter -> serial(letter.key()) == serial(key))
                        .findFirst();
    }

    static Optional<DeadLetter> search(DeadLetterStore store, String key) {
        List<DeadLetter> found = new ArrayList<>();
        store.scan(new DeadLetterPass() {
            @Override
            public <T> boolean take(
                    List<T> batch,
                    Function<T, DeadLetter> reader,
                    ToLongFunction<List<T>> replay,
                    ToLongFunction<List<T>> delete) {
                batch.stream()
                        .map(reader)
                        .filter(letter -> letter.key().equals(key))
                        .forEach(found::add);
                return found.isEmpty();
            }
        });
        return found.stream().findFirst();
    }

    private static List<String> keys(List<DeadLetter> letters) {
        return letters.stream().map(DeadLetter::key).toList();
    }
}
