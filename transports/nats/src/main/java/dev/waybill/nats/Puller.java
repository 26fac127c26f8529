package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.waybill.TransportUnavailableException;
import io.nats.client.Message;
import io.nats.client.Subscription;
import io.nats.client.support.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Reads batches from one consumer. Each pull runs to its end, so that none is open between calls to strand messages.
 * One thread pulls.
 */
final class Puller implements AutoCloseable {
    /** Half of what a server queues for a client, by default, before it drops the client as too slow. */
    private static final long MOST_BYTES = 32 << 20;
    /** A message's subjects count against a pull's bytes too. */
    private static final int SUBJECT_BYTES = 8192;

    private static final Duration SILENCE = Duration.ofSeconds(5);

    private final Link link;
    private final String api;
    private final String inbox;
    private final long maxBytes;
    private final Subscription subscription;
    private long pulls;
    private long largest = 1;

    Puller(Link link, String stream, String consumer, long maxBuffered) {
        this.link = link;
        api = "$JS.API.CONSUMER.MSG.NEXT." + stream + "." + consumer;
        inbox = link.connection().createInbox() + ".";
        maxBytes = Math.max(Math.min(maxBuffered, MOST_BYTES), link.maxPayload() + SUBJECT_BYTES);
        subscription = Link.call("subscribe", () -> link.connection().subscribe(inbox + "*"));
        subscription.setPendingLimits(0, 0);
    }

    /** Takes what is due, up to {@code max}, waiting for the first. Each is mapped the moment that it arrives. */
    <T> List<T> pull(int max, Duration wait, Function<Message, T> arrived) {
        // The byte limit is only a backstop: early 2.9 servers hold a redelivery that exceeds it for another lease.
        long batch = Math.max(1, Math.min(max, maxBytes / largest));
        String reply = inbox + ++pulls;
        // With both no_wait and expires, the server ends the pull as soon as it has sent something and has no more.
        String request = "{\"batch\":" + batch + ",\"max_bytes\":" + maxBytes + ",\"no_wait\":true,\"expires\":"
                + wait.toNanos() + "}";
        link.publish(api, reply, null, request.getBytes(US_ASCII));
        List<T> taken = new ArrayList<>();
        long bytes = 0;
        largest = 1;
        while (taken.size() < batch && bytes != maxBytes) {
            Message message = next(wait.plus(SILENCE));
            if (message.isJetStream()) {
                taken.add(arrived.apply(message));
                bytes += message.consumeByteCount();
                largest = Math.max(largest, message.consumeByteCount());
            } else if (message.isStatusMessage() && message.getSubject().equals(reply)) {
                checkOrdinaryEnd(message.getStatus());
                break;
            }
        }
        return taken;
    }

    @Override
    public void close() {
        try {
            subscription.unsubscribe();
        } catch (IllegalStateException ignored) {
            // It has ended with its connection.
        }
    }

    private Message next(Duration limit) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    Message message = subscription.nextMessage(limit);
                    if (message == null) {
                        throw new TransportUnavailableException("NATS did not answer " + api);
                    }
                    return message;
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (IllegalStateException e) {
                    throw Link.failure("finish " + api, e);
                }
            }
        } finally {
            Link.restore(interrupted);
        }
    }

    /** The code 409 covers both harmless and fatal ends, which only their texts tell apart. */
    private void checkOrdinaryEnd(Status status) {
        if (status.getCode() != Status.NOT_FOUND_CODE
                && status.getCode() != Status.REQUEST_TIMEOUT_CODE
                && !Status.MESSAGE_SIZE_EXCEEDS_MAX_BYTES.equals(status.getMessage())
                && !Status.BATCH_COMPLETED.equals(status.getMessage())
                && !Status.LEADERSHIP_CHANGE.equals(status.getMessage())) {
            throw new TransportUnavailableException("NATS answered " + api + " with " + status.getMessageWithCode());
        }
    }
}
