package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.SortedBatch;
import dev.waybill.spi.Source;
import dev.waybill.spi.ThrottledLog;
import io.nats.client.Message;
import java.lang.System.Logger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a group's events and, from a stream of their own that no other group sees, its replays. */
sealed class JetStreamSource implements Source permits OwnedSource {
    private static final Logger LOG = System.getLogger(JetStreamSource.class.getName());

    /** A pull cannot be cancelled safely, so this bounds how long a stop waits. Replays are looked for as often. */
    private static final Duration LONGEST_PULL = Duration.ofMillis(250);

    /** How long an event waits whose dead letter found no room. */
    private static final Duration WAIT_FOR_ROOM = Duration.ofSeconds(5);

    private static final byte[] ACK = {};
    static final byte[] NAK = "-NAK".getBytes(US_ASCII);
    private static final byte[] IN_PROGRESS = "+WPI".getBytes(US_ASCII);
    /** The server ignores an unknown ack payload but still answers it, which confirms the acks before it. */
    private static final byte[] NO_OP = "?".getBytes(US_ASCII);

    private final NatsClient client;
    private final Topology topology;
    private final Names names;
    private final ThrottledLog full = new ThrottledLog(LOG);
    private final AtomicBoolean closed = new AtomicBoolean();
    private final DeadLetterStream dead;
    private final AttemptNotes attempts;
    private final DelayedEvents delayed;
    private final boolean ordered;
    private final PullConsumer events;
    private final PullConsumer replays;
    private final String replayPrefix;
    private final String firstDelivery;
    private final boolean adopted;
    private final long lease;
    private long nextLookForReplays = System.nanoTime();
    private boolean replaying;
    private boolean foundNothing = true;

    /** For one that is {@code ordered}, no event may wait at the group's consumer, where the next owner would wait for it. */
    JetStreamSource(NatsClient client, Topology topology, QueueSpec queue, boolean ordered) {
        this.client = client;
        this.ordered = ordered;
        this.dead = new DeadLetterStream(client, topology, queue);
        this.delayed = new DelayedEvents(client, topology, queue);
        this.topology = topology;
        names = Names.of(queue);
        attempts = new AttemptNotes(client, names.attempts());
        events = new PullConsumer(
                client, names.events(), names.group(), queue.limits().maxBuffered());
        replays = new PullConsumer(
                client, names.replays().stream(), names.queue(), queue.limits().maxBuffered());
        replayPrefix = names.replays().subject();
        firstDelivery = "$JS.ACK." + names.events() + "." + names.group() + ".1.";
        adopted = queue.address() != null;
        lease = queue.lease().toNanos();
        client.pullBudget().join();
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        boolean moved = delayed.moveDue(false);
        List<JetStreamDelivery> read = pull(max, moved && !wait.isZero() ? Duration.ofMillis(1) : wait);
        while (read.isEmpty() && wait.isZero() && delayed.moveDue(true)) {
            read = pull(max, wait);
        }
        // A drain settles what it holds before it reads again, so only then does a failure cost no lease.
        if (read.isEmpty() && wait.isZero() && foundNothing) {
            topology.whyHeldBack(names).ifPresent(why -> {
                throw new TransportUnavailableException(why);
            });
        }
        foundNothing = read.isEmpty();
        attempts.recall(read);
        return Collections.unmodifiableList(read);
    }

    List<JetStreamDelivery> pullEvents(int max, Duration wait) {
        return events.pull(max, wait, this::lease);
    }

    /** A nak is about to bring the event back later. */
    void handedBack(JetStreamDelivery event) {}

    /** Returns an event at once, as one whose lease has lapsed. */
    final void handBack(JetStreamDelivery event) {
        send(event, NAK);
    }

    final void acknowledgeAgain(JetStreamDelivery event) {
        send(event, ACK);
    }

    private List<JetStreamDelivery> pull(int max, Duration wait) {
        boolean replaysFirst = System.nanoTime() - nextLookForReplays >= 0;
        List<JetStreamDelivery> read = replaysFirst ? pullReplays(max) : List.of();
        if (read.isEmpty()) {
            Duration limit = replaying ? Duration.ZERO : LONGEST_PULL;
            read = pullEvents(max, wait.compareTo(limit) < 0 ? wait : limit);
        }
        if (read.isEmpty() && !replaysFirst && (replaying || wait.isZero())) {
            read = pullReplays(max);
        }
        return read;
    }

    @Override
    public List<Delivery> stopIntake() {
        return List.of();
    }

    @Override
    public List<Delivery> renew(List<Delivery> held) {
        List<Delivery> lost = new ArrayList<>();
        for (Delivery delivery : held) {
            JetStreamDelivery event = (JetStreamDelivery) delivery;
            if (!event.renew(System.nanoTime(), lease, () -> send(event, IN_PROGRESS))) {
                lost.add(event);
            }
        }
        return lost;
    }

    @Override
    public List<Delivery> settle(List<Settled> batch) {
        List<Delivery> lost = new ArrayList<>();
        List<AckReply> ackReplies = new ArrayList<>(batch.size());
        List<Supplier<CompletableFuture<Long>>> notes = new ArrayList<>();
        List<CompletableFuture<Boolean>> deadCopies = new ArrayList<>();
        long now = System.nanoTime();
        List<Settled> held = new ArrayList<>(batch.size());
        for (Settled settled : batch) {
            if (((JetStreamDelivery) settled.delivery()).isHeld(now, lease)) {
                held.add(settled);
            } else {
                lost.add(settled.delivery());
            }
        }
        SortedBatch<JetStreamDelivery> sorted = SortedBatch.of(held, JetStreamDelivery.class);
        for (JetStreamDelivery event : sorted.acks()) {
            ackReplies.add(new AckReply(event, ACK));
        }
        List<@Nullable CompletableFuture<Boolean>> delayedCopies = new ArrayList<>();
        for (SortedBatch.Retry<JetStreamDelivery> retry : sorted.retries()) {
            Instant due = retry.settled().notBefore();
            boolean moves = due != null && (DelayedEvents.isFar(due) || (ordered && !retry.delivery().copy));
            delayedCopies.add(moves ? delayed.tryStore(retry.delivery(), retry.settled()) : null);
        }
        for (int i = 0; i < delayedCopies.size(); i++) {
            SortedBatch.Retry<JetStreamDelivery> retry = sorted.retries().get(i);
            CompletableFuture<Boolean> copy = delayedCopies.get(i);
            if (copy != null && ServerCalls.await("store a delayed event", copy)) {
                ackReplies.add(new AckReply(retry.delivery(), ACK));
            } else {
                Settled next = retry.settled();
                handedBack(retry.delivery());
                notes.add(attempts.writing(retry.delivery(), next.nextAttempt(), 0, next.postponedSince()));
                ackReplies.add(new AckReply(
                        retry.delivery(),
                        nakAfter(
                                copy != null && ordered
                                        ? Collections.min(List.of(retry.delay(), WAIT_FOR_ROOM))
                                        : retry.delay())));
            }
        }
        for (SortedBatch.Death<JetStreamDelivery> death : sorted.deaths()) {
            deadCopies.add(dead.tryStore(death));
        }
        for (int i = 0; i < deadCopies.size(); i++) {
            JetStreamDelivery event = sorted.deaths().get(i).delivery();
            if (ServerCalls.await("store a dead letter", deadCopies.get(i))) {
                ackReplies.add(new AckReply(event, ACK));
            } else {
                // It stays where it is, and the others go on and make room.
                full.warn(() -> "JetStream has no room in " + names.dead().stream()
                        + ", so events that would be dead letters are tried again until it has");
                notes.add(attempts.writing(event, event.attempt(), event.returns(), event.postponedSince()));
                ackReplies.add(new AckReply(event, nakAfter(WAIT_FOR_ROOM)));
                lost.add(event);
            }
        }
        lost.addAll(conclude(notes, ackReplies));
        return lost;
    }

    @Override
    public void release(List<Delivery> unstarted) {
        List<AckReply> ackReplies = new ArrayList<>();
        List<Supplier<CompletableFuture<Long>>> notes = new ArrayList<>();
        long now = System.nanoTime();
        for (Delivery delivery : unstarted) {
            JetStreamDelivery event = (JetStreamDelivery) delivery;
            if (event.isHeld(now, lease)) {
                notes.add(attempts.writing(event, event.attempt(), event.returns(), event.postponedSince()));
                ackReplies.add(new AckReply(event, NAK));
            }
        }
        conclude(notes, ackReplies);
    }

    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            client.pullBudget().leave();
        }
        events.close();
        replays.close();
        delayed.close();
    }

    private static byte[] nakAfter(Duration delay) {
        return ("-NAK {\"delay\":" + delay.toNanos() + "}").getBytes(US_ASCII);
    }

    private List<JetStreamDelivery> pullReplays(int max) {
        List<JetStreamDelivery> read = replays.pull(max, Duration.ZERO, this::lease);
        replaying = !read.isEmpty();
        nextLookForReplays = System.nanoTime() + LONGEST_PULL.toNanos();
        return read;
    }

    private JetStreamDelivery lease(Message message) {
        String subject = message.getSubject();
        return new JetStreamDelivery(
                message,
                subject.startsWith(replayPrefix) ? subject.substring(replayPrefix.length()) : subject,
                message.getReplyTo().startsWith(firstDelivery)
                        ? 1
                        : message.metaData().deliveredCount(),
                adopted,
                subject.startsWith(replayPrefix));
    }

    /**
     * Stores the notes, then sends the acks and naks, and returns the events whose lease ran out meanwhile. An
     * acknowledgement goes out even so, since its dead copy exists; a late nak would take the event from its next holder.
     */
    private List<JetStreamDelivery> conclude(List<Supplier<CompletableFuture<Long>>> notes, List<AckReply> ackReplies) {
        ServerCalls.retryUntilAnswered("store an attempt", notes);
        long now = System.nanoTime();
        List<JetStreamDelivery> lost = new ArrayList<>();
        List<JetStreamDelivery> acknowledged = new ArrayList<>(ackReplies.size());
        JetStreamDelivery returned = null;
        for (AckReply ackReply : ackReplies) {
            boolean held = ackReply.event.end(now, lease);
            if (ackReply.payload.length == 0) {
                acknowledged.add(ackReply.event);
            } else if (held) {
                send(ackReply.event, ackReply.payload);
                returned = ackReply.event;
            } else {
                lost.add(ackReply.event);
            }
        }
        // A consumer takes these in order, so one answer confirms the batch, and keeps reads from outrunning it.
        if (!acknowledged.isEmpty()) {
            ServerCalls.retryUntilAnswered("settle events", () -> acknowledge(acknowledged));
            attempts.forget(acknowledged);
        } else if (returned != null) {
            // A nak is never repeated, since the event may have its next holder by then.
            JetStreamDelivery last = returned;
            ServerCalls.retryUntilAnswered("hand back events", () -> ask(last, NO_OP));
        }
        return lost;
    }

    private CompletableFuture<Message> acknowledge(List<JetStreamDelivery> events) {
        int last = events.size() - 1;
        events.subList(0, last).forEach(event -> send(event, ACK));
        return ask(events.get(last), ACK);
    }

    private CompletableFuture<Message> ask(JetStreamDelivery event, byte[] payload) {
        return client.ask(event.message.getReplyTo(), null, payload, ServerCalls.TIMEOUT);
    }

    private void send(JetStreamDelivery event, byte[] payload) {
        client.publish(event.message.getReplyTo(), null, null, payload);
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record AckReply(JetStreamDelivery event, byte[] payload) {}
}
