package dev.waybill.spi;

import dev.waybill.DeadLetter;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** What the core does with the letters of one {@link DeadLetterStore#scan}. */
public interface DeadLetterPass {
    /**
     * Takes the next batch, and calls at most one of the actions, with some of its letters in their order. Each action returns
     * how many of them were still there.
     *
     * @param <T> a letter in the store's own form
     * @return false if it wants no more
     */
    <T> boolean take(
            List<T> batch,
            Function<T, DeadLetter> reader,
            ToLongFunction<List<T>> replay,
            ToLongFunction<List<T>> delete);
}
