package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Failures;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Wire;
import io.nats.client.JetStreamApiException;
import io.nats.client.Message;
import io.nats.client.api.MessageInfo;
import io.nats.client.impl.Headers;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The lock on an ordered queue: the last message on a subject, which is replaced only by naming its sequence number. It holds
 * the owner's name and lease, or nothing once it is freed.
 */
final class OwnerLock {
    private static final String EXPECTED = "Nats-Expected-Last-Subject-Sequence";
    private static final int WRONG_SEQUENCE = 10071;
    /** A cluster's answer while another write to the subject is under way. */
    private static final int CONTESTED = 10164;

    /** How a try for the lock ended. */
    enum Result {
        REFUSED,
        TAKEN,
        /** Its last holder did not free it, and so has not handed its events back either. */
        TAKEN_OVER
    }

    private record Holder(long sequence, String owner, Instant until) {}

    private final NatsClient client;
    private final Names.Store store;
    private final String subject;
    private final String owner;
    private final Duration lease;
    private long sequence;

    OwnerLock(NatsClient client, QueueSpec queue, String owner) {
        this.client = client;
        this.store = Names.of(queue).owners();
        this.subject = store.subject() + "owner";
        this.owner = owner;
        this.lease = queue.lease();
    }

    synchronized Result tryTake() {
        Holder holder = holder();
        boolean open = holder.owner.isEmpty()
                || holder.owner.equals(owner)
                // This process's clock says when to ask, and only the server's decides.
                || (Instant.now().isAfter(holder.until) && serverTime().isAfter(holder.until));
        sequence = holder.sequence;
        if (!open || !write()) {
            return Result.REFUSED;
        }
        return holder.owner.isEmpty() ? Result.TAKEN : Result.TAKEN_OVER;
    }

    synchronized Duration renew() {
        if (!write()) {
            throw new TransportUnavailableException("Another replica has taken " + subject);
        }
        return lease;
    }

    synchronized void free() {
        ServerCalls.await("free " + subject, replaceWith(""));
    }

    /** A write that was repeated, or that a crash of the server took back, is refused although the lock is still this owner's. */
    private boolean write() {
        long written =
                ServerCalls.retryUntilAnswered("write " + subject, () -> replaceWith(owner + " " + lease.toMillis()));
        if (written == 0) {
            Holder holder = holder();
            if (!holder.owner.equals(owner)) {
                return false;
            }
            sequence = holder.sequence;
            written = ServerCalls.await("write " + subject, replaceWith(owner + " " + lease.toMillis()));
        }
        sequence = written == 0 ? sequence : written;
        return written > 0;
    }

    /** Completes with 0 if the subject has another last message. */
    private CompletableFuture<Long> replaceWith(String text) {
        return client.store(subject, new Headers().put(EXPECTED, Long.toString(sequence)), text.getBytes(US_ASCII))
                .exceptionallyCompose(failure -> Failures.find(failure, JetStreamApiException.class)
                                .filter(refusal ->
                                        Set.of(WRONG_SEQUENCE, CONTESTED).contains(refusal.getApiErrorCode()))
                                .isPresent()
                        ? CompletableFuture.completedFuture(0L)
                        : CompletableFuture.failedFuture(failure));
    }

    private Holder holder() {
        MessageInfo last = last(subject);
        String[] words = new String(requireNonNullElse(last.getData(), new byte[0]), US_ASCII).split(" ", -1);
        return last.hasError()
                ? new Holder(0, "", Instant.MIN)
                : new Holder(
                        last.getSeq(),
                        words[0],
                        timeOf(last)
                                .plusMillis(Wire.number(words[words.length - 1]).orElse(0)));
    }

    private Instant serverTime() {
        String clock = store.subject() + "clock";
        ServerCalls.await("write " + clock, client.store(clock, null, new byte[0]));
        return timeOf(last(clock));
    }

    private MessageInfo last(String on) {
        Message answer = ServerCalls.retryUntilAnswered(
                "read " + on,
                () -> client.ask(
                        client.api() + "STREAM.MSG.GET." + store.stream(), "{\"last_by_subj\":\"" + on + "\"}"));
        MessageInfo info = new MessageInfo(answer, store.stream(), false);
        if (info.hasError() && info.getApiErrorCode() != ApiErrors.NO_MESSAGE) {
            throw new TransportUnavailableException("NATS could not read " + store.stream() + ": " + info.getError());
        }
        return info;
    }

    private static Instant timeOf(MessageInfo message) {
        return requireNonNull(message.getTime()).toInstant();
    }
}
