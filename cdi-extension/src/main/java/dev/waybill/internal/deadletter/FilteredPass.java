package dev.waybill.internal.deadletter;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.MessagingException;
import dev.waybill.spi.DeadLetterPass;
import dev.waybill.spi.DeadLetterStore;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** One pass that counts, replays or deletes the letters that match. */
final class FilteredPass implements DeadLetterPass {
    enum Action {
        COUNT,
        REPLAY,
        DELETE
    }

    private final Action action;
    private final Predicate<DeadLetter> filter;
    private final DeadLetters.Progress progress;
    private long seen;
    private long done;

    FilteredPass(Action action, Predicate<DeadLetter> filter, DeadLetters.Progress progress) {
        this.action = action;
        this.filter = filter;
        this.progress = progress;
    }

    long runOver(DeadLetterStore store) {
        store.scan(this);
        return done;
    }

    @Override
    public <T> boolean take(
            List<T> batch,
            Function<T, DeadLetter> reader,
            ToLongFunction<List<T>> replay,
            ToLongFunction<List<T>> delete) {
        if (Thread.currentThread().isInterrupted()) {
            throw new MessagingException("Interrupted after " + done + " dead letters; the rest are still there");
        }
        List<T> matches = batch.stream()
                .filter(stored -> filter.test(reader.apply(stored)))
                .toList();
        if (!matches.isEmpty()) {
            done += switch (action) {
                case COUNT -> matches.size();
                case REPLAY -> replay.applyAsLong(matches);
                case DELETE -> delete.applyAsLong(matches);
            };
        }
        seen += batch.size();
        return progress.proceed(seen, done);
    }
}
