package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.waybill.TransportUnavailableException;
import io.nats.client.Message;
import io.nats.client.Subscription;
import io.nats.client.support.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads batches from one consumer. Each pull runs to its end, since messages sent to an open pull that nobody reads
 * would wait out their lease.
 * One thread pulls.
 */
final class PullConsumer implements AutoCloseable {
    /** Half of what a server queues for a client, by default, before it drops the client as too slow. */
    private static final long MOST_BYTES = 32 << 20;
    /** A message's subjects count against a pull's bytes too. */
    private static final int SUBJECT_BYTES = 8192;

    private static final int MOST_TRIES = 4;

    private final NatsClient client;
    private final String api;

    private final long maxBytes;
    private String inbox;
    private Subscription subscription;
    private long pulls;
    private long largest = 1;

    PullConsumer(NatsClient client, String stream, String consumer, long maxBuffered) {
        this.client = client;
        api = "$JS.API.CONSUMER.MSG.NEXT." + stream + "." + consumer;

        maxBytes = Math.max(Math.min(maxBuffered, MOST_BYTES), client.maxPayload() + SUBJECT_BYTES);
        subscribe();
    }

    /**
     * Takes what is due, up to {@code max}, waiting for the first. Each is mapped the moment that it arrives. A pull that
     * is lost is made again: a leader takes its pulls with it, and early 2.9 servers drop one that expires while they
     * fill it.
     */
    <T> List<T> pull(int max, Duration wait, Function<Message, T> arrived) {
        List<T> taken = new ArrayList<>();
        for (int tries = 0; tries < MOST_TRIES; tries++) {
            if (tryPull(max, wait, message -> taken.add(arrived.apply(message))) || !taken.isEmpty()) {
                return taken;
            }
        }
        throw new TransportUnavailableException("NATS did not answer " + api);
    }

    @Override
    public void close() {
        try {
            subscription.unsubscribe();
        } catch (IllegalStateException ignored) {
            // It has ended with its connection.
        }
    }

    private void subscribe() {
        String prefix = client.connection().createInbox() + ".";
        subscription = ServerCalls.call("subscribe", () -> client.connection().subscribe(prefix + "*"));
        subscription.setPendingLimits(0, 0);
        inbox = prefix;
    }

    /** Returns whether the pull ran to its end. */
    private boolean tryPull(int max, Duration wait, Consumer<Message> arrived) {
        // The byte limit is only a backstop: early 2.9 servers hold a redelivery that exceeds it for another lease.
        long batch = Math.max(1, Math.min(max, maxBytes / largest));
        String reply = inbox + ++pulls;
        // With both no_wait and expires, the server ends the pull as soon as it has sent something and has no more.
        String request = "{\"batch\":" + batch + ",\"max_bytes\":" + maxBytes + ",\"no_wait\":true,\"expires\":"
                + wait.toNanos() + "}";
        client.publish(api, reply, null, request.getBytes(US_ASCII));
        long count = 0;
        long bytes = 0;
        largest = 1;
        while (count < batch && bytes != maxBytes) {
            Message message = next(wait.plus(ServerCalls.RETRY_AFTER));
            if (message == null) {
                if (giveUp()) {
                    return false;
                }
            } else if (message.isJetStream()) {
                arrived.accept(message);
                count++;
                bytes += message.consumeByteCount();
                largest = Math.max(largest, message.consumeByteCount());
            } else if (message.isStatusMessage() && message.getSubject().equals(reply)) {
                return ranToItsEnd(message.getStatus());
            }
        }
        return true;
    }

    /** Moves to a new inbox, so that the server sends the old pull nothing more. False if the connection was only slow. */
    private boolean giveUp() {
        client.roundTrip();
        if (subscription.getPendingMessageCount() > 0) {
            return false;
        }
        close();
        subscribe();
        return true;
    }

    private @Nullable Message next(Duration limit) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return subscription.nextMessage(limit);
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (IllegalStateException e) {
                    throw ServerCalls.failure("finish " + api, e);
                }
            }
        } finally {
            ServerCalls.restore(interrupted);
        }
    }

    /** The code 409 covers both harmless and fatal ends, which only their texts tell apart. */
    private boolean ranToItsEnd(Status status) {
        if (status.getCode() != Status.NOT_FOUND_CODE
                && status.getCode() != Status.REQUEST_TIMEOUT_CODE
                && !Status.MESSAGE_SIZE_EXCEEDS_MAX_BYTES.equals(status.getMessage())
                && !Status.BATCH_COMPLETED.equals(status.getMessage())
                && !Status.LEADERSHIP_CHANGE.equals(status.getMessage())) {
            throw new TransportUnavailableException("NATS answered " + api + " with " + status.getMessageWithCode());
        }
        return !Status.LEADERSHIP_CHANGE.equals(status.getMessage());
    }
}
