package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.spi.PartlyStoredException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Locks between processes. Each is an exclusive queue, which the broker frees if its holder's connection ends.
 *
 * <p>A node that is cut off at that moment can leave the queue's record behind, and no client may delete it. Such an orphan
 * is passed over for the next of a series of names.
 */
final class LockQueues {
    static final Map<String, Object> CLASSIC = Map.of("x-queue-type", "classic");
    private static final BasicProperties EXPIRES_AT_ONCE =
            new BasicProperties.Builder().expiration("0").build();
    private static final Duration PROBE_WAIT = Duration.ofSeconds(1);
    private static final int FREE_NAMES_SEEN = 4;

    private final AmqpConnection connection;
    private final ConfirmedPublisher publisher;
    private final BackgroundTasks tasks;
    /** An exclusive queue does not exclude its own connection. */
    private final Set<String> held = ConcurrentHashMap.newKeySet();

    private final Set<String> orphans = ConcurrentHashMap.newKeySet();
    private final Set<String> probed = ConcurrentHashMap.newKeySet();

    LockQueues(AmqpConnection connection, ConfirmedPublisher publisher, BackgroundTasks tasks) {
        this.connection = connection;
        this.publisher = publisher;
        this.tasks = tasks;
    }

    /**
     * Returns the queue to release, or null if the lock is taken.
     *
     * @param suspicious whether the lock has been taken for so long that it is worth testing for an orphan
     */
    @Nullable
    String tryClaim(String lock, boolean suspicious) throws IOException {
        for (int passed = 0; ; passed++) {
            String queue = name(lock, passed);
            if (declare(queue)) {
                orphans.remove(queue);
                return queue;
            }
            // A lock that is just being released also refuses, but not twice.
            if (!(suspicious || orphans.contains(queue)) || !refuses(queue) || !refuses(queue)) {
                orphans.remove(queue);
                return null;
            }
            orphans.add(queue);
        }
    }

    /** Whether no live connection holds the lock. Unlike a refused claim, this leaves no error in the broker's log. */
    boolean isAbandoned(String lock) {
        // An orphan goes when its node returns, so a holder can stand behind a free name.
        for (int passed = 0, free = 0; free < FREE_NAMES_SEEN; passed++) {
            State state = probe(name(lock, passed));
            if (state == State.HELD) {
                return false;
            }
            free = state == State.FREE ? free + 1 : 0;
        }
        return true;
    }

    void release(String queue) throws IOException {
        try {
            connection.onTemporaryChannel(channel -> channel.queueDelete(queue));
        } catch (IOException | RuntimeException e) {
            // Only the end of the connection frees the lock now.
            connection.fail(e);
            throw e;
        } finally {
            held.remove(queue);
        }
    }

    private static String name(String lock, int passed) {
        return passed == 0 ? lock : lock + ":" + passed;
    }

    private boolean declare(String queue) throws IOException {
        if (!held.add(queue)) {
            return false;
        }
        boolean declared = false;
        try {
            connection.onTemporaryChannel(channel -> channel.queueDeclare(queue, false, true, false, CLASSIC));
            declared = true;
            return true;
        } catch (IOException e) {
            if (AmqpErrors.replyCode(e) == AMQP.RESOURCE_LOCKED) {
                return false;
            }
            throw e;
        } finally {
            if (!declared) {
                held.remove(queue);
            }
        }
    }

    private boolean refuses(String queue) {
        return probe(queue) == State.ORPHAN;
    }

    /** The broker refuses a message for a queue whose process has ended, and returns one for a queue that is missing. */
    private State probe(String queue) {
        AtomicReference<State> state = new AtomicReference<>(State.HELD);
        // A frozen node answers none for a minute, so each queue has one probe at most.
        if (publisher.isWritable() && probed.add(queue)) {
            tasks.runAndWait(PROBE_WAIT, () -> {
                try {
                    if (!publisher.isRouted(new Publication("", queue, true, EXPIRES_AT_ONCE, new byte[0]))) {
                        state.set(State.FREE);
                    }
                } catch (PartlyStoredException e) {
                    state.set(State.ORPHAN);
                } catch (IOException | ShutdownSignalException | MessagingException ignored) {
                    // A lock that is out of reach may be held.
                } finally {
                    probed.remove(queue);
                }
            });
        }
        return requireNonNull(state.get());
    }

    private enum State {
        FREE,
        HELD,
        ORPHAN
    }
}
