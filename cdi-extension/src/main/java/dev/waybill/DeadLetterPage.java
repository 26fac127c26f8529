package dev.waybill;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of a queue's dead letters.
 *
 * @param letters oldest first
 * @param next the cursor of the next page, or null on the last
 */
public record DeadLetterPage(
        List<DeadLetter> letters, @Nullable String next) {
    public DeadLetterPage {
        letters = List.copyOf(letters);
    }
}
