package dev.waybill.nats;

import dev.waybill.MessagingException;
import io.nats.client.Connection;
import io.nats.client.Dispatcher;
import io.nats.client.MessageHandler;
import io.nats.client.Subscription;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Subscribes on one connection, and finds out whether the server has allowed it. */
final class Subscriber {
    private static final Duration LONGEST_DRAIN = Duration.ofSeconds(1);

    private final Connection connection;
    private final Set<Consumer<String>> errorListeners;
    private final ClientThreads threads;

    Subscriber(Connector connector) {
        connection = connector.connection();
        errorListeners = connector.errorListeners();
        threads = connector.threads();
    }

    /**
     * Subscribes on a thread of its own, and returns what unsubscribes. That thread's queue is unbounded, since no handler
     * blocks and a drop would be silent. A refusal is thrown, and a later revocation goes to {@code onRevoked}.
     */
    Runnable subscribe(
            List<String> subjects,
            @Nullable String group,
            MessageHandler handler,
            Consumer<MessagingException> onRevoked) {
        SubscriptionErrors errors = new SubscriptionErrors(subjects);
        Dispatcher dispatcher = ServerCalls.call("subscribe to " + subjects, () -> {
            Dispatcher started = connection.createDispatcher(handler);
            try {
                started.setPendingLimits(0, 0);
                errorListeners.add(errors);
                for (String subject : subjects) {
                    var unused = group == null ? started.subscribe(subject) : started.subscribe(subject, group);
                }
                confirm(errors, onRevoked);
                return started;
            } catch (Exception | Error e) {
                errorListeners.remove(errors);
                connection.closeDispatcher(started);
                throw e;
            }
        });
        return () -> {
            errorListeners.remove(errors);
            // Unlike a plain unsubscribe, a drain still delivers what the server had already sent.
            ServerCalls.call(
                    "unsubscribe",
                    () -> dispatcher.drain(LONGEST_DRAIN).get(LONGEST_DRAIN.toMillis(), TimeUnit.MILLISECONDS));
        };
    }

    /** The same, but with no thread, and for as long as the connection lasts. */
    Subscription subscribe(String subject, Consumer<MessagingException> onRevoked) {
        SubscriptionErrors errors = new SubscriptionErrors(List.of(subject));
        errorListeners.add(errors);
        return ServerCalls.call("subscribe to " + subject, () -> {
            Subscription subscription = connection.subscribe(subject);
            subscription.setPendingLimits(0, 0);
            confirm(errors, onRevoked);
            return subscription;
        });
    }

    private void confirm(SubscriptionErrors errors, Consumer<MessagingException> onRevoked)
            throws InterruptedException, ExecutionException, TimeoutException {
        connection.flush(ServerCalls.TIMEOUT);
        threads.awaitCallbacks();
        errors.confirm(onRevoked);
    }
}
