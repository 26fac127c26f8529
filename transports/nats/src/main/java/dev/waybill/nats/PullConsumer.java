package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import io.nats.client.Connection;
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
    /** A message's subjects count against a pull's bytes too. */
    private static final int SUBJECT_BYTES = 8192;

    private static final int MOST_TRIES = 4;

    private static final Duration ELECTION_PAUSE = Duration.ofMillis(250);

    /** How a pull ended. */
    private enum End {
        COMPLETE,
        /** The next message is larger than what was left of its bytes. */
        NO_ROOM,
        /** It was beyond a limit of the consumer, which the next one keeps to. */
        OVER_LIMIT,
        LOST
    }

    private final NatsClient client;
    private final String api;
    private final long maxBuffered;
    private final boolean losesOversized;
    private Connection connection;
    private String inbox;
    private Subscription subscription;
    private long pulls;
    private long largest = 1;
    private long batchLimit = Long.MAX_VALUE;
    private long byteLimit = Long.MAX_VALUE;
    private long waitLimit = Long.MAX_VALUE;
    private String lastAnswer = "nothing";

    /** Its owner {@linkplain PullBudget#join joins} the connection's budget. */
    PullConsumer(NatsClient client, String stream, String consumer, long maxBuffered) {
        this.client = client;
        this.maxBuffered = maxBuffered;
        api = client.api() + "CONSUMER.MSG.NEXT." + stream + "." + consumer;
        losesOversized = ServerVersions.losesOversizedRedeliveries(
                client.connection().getServerInfo().getVersion());
        subscribe();
    }

    /**
     * Takes what is due, up to {@code max}, waiting for the first. Each is mapped the moment that it arrives. A pull that
     * is lost is made again: a leader takes its pulls with it, and early 2.9 servers drop one that expires while they
     * fill it.
     */
    <T> List<T> pull(int max, Duration wait, Function<Message, T> arrived) {
        List<T> taken = new ArrayList<>();
        long oneMessage = client.maxPayload() + SUBJECT_BYTES;
        long reserved =
                Math.min(Math.max(maxBuffered, oneMessage), client.pullBudget().share());
        long bytes = losesOversized ? Math.max(reserved, oneMessage) : reserved;
        Duration patience = wait;
        for (int losses = 0; losses < MOST_TRIES; ) {
            long asked = Math.min(bytes, byteLimit);
            long nanos = Math.min(patience.toNanos(), waitLimit);
            End end = client.pullBudget()
                    .spend(
                            Math.min(asked, reserved),
                            () -> tryPull(max, asked, nanos, message -> taken.add(arrived.apply(message))));
            if (end == End.COMPLETE || !taken.isEmpty()) {
                return taken;
            }
            if (end == End.LOST) {
                losses++;
            } else if (end == End.NO_ROOM) {
                if (asked == byteLimit) {
                    throw new MessagingException("The next message of " + api + " exceeds the consumer's max_bytes for"
                            + " one pull, " + byteLimit + "; raise that");
                }
                // Beyond its share, a pull does not wait. A stored message may be older than a lowered max_payload.
                bytes = Math.max(oneMessage, 2 * asked);
                reserved = bytes;
                patience = Duration.ZERO;
            }
        }
        throw new TransportUnavailableException("NATS answered " + api + " with " + lastAnswer);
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
        Connection open = client.connection();
        String prefix = open.createInbox() + ".";
        subscription = ServerCalls.call("subscribe", () -> open.subscribe(prefix + "*"));
        connection = open;
        subscription.setPendingLimits(0, 0);
        inbox = prefix;
    }

    private End tryPull(int max, long maxBytes, long waitNanos, Consumer<Message> arrived) {
        if (!connection.equals(client.connection())) {
            close();
            subscribe();
        }
        // The byte limit is only a backstop: older servers hold a redelivery that exceeds it for another lease.
        long batch = Math.max(1, Math.min(Math.min(max, batchLimit), maxBytes / largest));
        String reply = inbox + ++pulls;
        // With both no_wait and expires, the server ends the pull as soon as it has sent something and has no more.
        String request = "{\"batch\":" + batch + ",\"max_bytes\":" + maxBytes + ",\"no_wait\":true,\"expires\":"
                + waitNanos + "}";
        client.publish(api, reply, null, request.getBytes(US_ASCII));
        long count = 0;
        long bytes = 0;
        largest = 1;
        while (count < batch && bytes != maxBytes) {
            Message message = next(ServerCalls.RETRY_AFTER.plusNanos(waitNanos));
            if (message == null) {
                if (giveUp()) {
                    lastAnswer = "nothing";
                    return End.LOST;
                }
            } else if (message.isJetStream()) {
                arrived.accept(message);
                count++;
                bytes += message.consumeByteCount();
                largest = Math.max(largest, message.consumeByteCount());
            } else if (message.isStatusMessage() && message.getSubject().equals(reply)) {
                return ended(message.getStatus(), batch, maxBytes, waitNanos);
            }
        }
        return End.COMPLETE;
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
    private End ended(Status status, long batch, long bytes, long waitNanos) {
        String text = status.getMessage();
        long limit = ApiErrors.limitIn(text).orElse(Long.MAX_VALUE);
        lastAnswer = status.getMessageWithCode();
        if (status.getCode() == Status.NOT_FOUND_CODE
                || status.getCode() == Status.REQUEST_TIMEOUT_CODE
                || text.equals(Status.BATCH_COMPLETED)) {
            return End.COMPLETE;
        } else if (text.equals(Status.MESSAGE_SIZE_EXCEEDS_MAX_BYTES)) {
            return End.NO_ROOM;
        } else if (text.equals(Status.LEADERSHIP_CHANGE) || text.equals(Status.SERVER_SHUTDOWN)) {
            return End.LOST;
        } else if (status.isNoResponders()) {
            // A leader that hands over is missing for a moment, which is not worth the leases that a failure costs.
            ServerCalls.pause(ELECTION_PAUSE);
            return End.LOST;
        } else if (text.startsWith(Status.EXCEEDED_MAX_REQUEST_BATCH) && limit < batch) {
            batchLimit = limit;
        } else if (text.startsWith(Status.EXCEEDED_MAX_REQUEST_MAX_BYTES) && limit < bytes) {
            byteLimit = limit;
        } else if (text.startsWith(Status.EXCEEDED_MAX_REQUEST_EXPIRES) && waitNanos > 0) {
            waitLimit = waitNanos / 2;
        } else {
            throw new TransportUnavailableException("NATS answered " + api + " with " + lastAnswer);
        }
        return End.OVER_LIMIT;
    }
}
