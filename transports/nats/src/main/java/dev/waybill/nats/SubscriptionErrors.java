package dev.waybill.nats;

import dev.waybill.MessagingException;
import dev.waybill.spi.Text;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds, among the server's errors, those that end one subscription. The server refuses or revokes a subscription with
 * nothing but an {@code -ERR} line, and keeps the connection open.
 */
final class SubscriptionErrors implements Consumer<String> {
    private final List<String> subjects;
    private @Nullable MessagingException refusal;
    private @Nullable Consumer<MessagingException> onRevoked;

    SubscriptionErrors(List<String> subjects) {
        this.subjects = subjects;
    }

    /** Throws if the subscription was refused. From now on, an error is a revocation. */
    synchronized void confirm(Consumer<MessagingException> listener) {
        if (refusal != null) {
            throw refusal;
        }
        onRevoked = listener;
    }

    @Override
    public synchronized void accept(String error) {
        boolean named = subjects.stream().anyMatch(subject -> error.contains("Subscription to \"" + subject + "\""));
        // This one names no subject, so it counts against every subscription that is still being made.
        boolean overLimit = onRevoked == null && error.toLowerCase(Locale.ROOT).contains("maximum subscriptions");
        if (named || overLimit) {
            refusal = new MessagingException("NATS refused a subscription: " + Text.line(error));
            if (onRevoked != null) {
                onRevoked.accept(refusal);
            }
        }
    }
}
