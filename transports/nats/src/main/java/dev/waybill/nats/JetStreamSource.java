package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.SortedBatch;
import dev.waybill.spi.Source;
import io.nats.client.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Reads a group's events and, from a stream of their own that no other group sees, its replays. */
final class JetStreamSource implements Source {
    /** A pull cannot be cancelled safely, so this bounds how long a stop waits. Replays are looked for as often. */
    private static final Duration LONGEST_PULL = Duration.ofMillis(250);

    private static final byte[] ACK = {};
    private static final byte[] NAK = "-NAK".getBytes(US_ASCII);
    private static final byte[] IN_PROGRESS = "+WPI".getBytes(US_ASCII);
    /** The server acts on no word that it does not know, but answers it in its turn. */
    private static final byte[] NOTHING = "?".getBytes(US_ASCII);

    private final Link link;
    private final DeadStream dead;
    private final Attempts attempts;
    private final Puller events;
    private final Puller replays;
    private final String replayPrefix;
    private final String firstDelivery;
    private final boolean adopted;
    private final long lease;
    private long nextLookForReplays = System.nanoTime();
    private boolean replaying;

    JetStreamSource(Link link, QueueSpec queue, DeadStream dead) {
        this.link = link;
        this.dead = dead;
        Names names = Names.of(queue);
        attempts = new Attempts(link, names.attempts());
        events = new Puller(link, names.events(), names.group(), queue.limits().maxBuffered());
        replays = new Puller(
                link, names.replays().stream(), names.queue(), queue.limits().maxBuffered());
        replayPrefix = names.replays().subject();
        firstDelivery = "$JS.ACK." + names.events() + "." + names.group() + ".1.";
        adopted = queue.address() != null;
        lease = queue.lease().toNanos();
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        boolean replaysFirst = System.nanoTime() - nextLookForReplays >= 0;
        List<Leased> read = replaysFirst ? pullReplays(max) : List.of();
        if (read.isEmpty()) {
            Duration limit = replaying ? Duration.ZERO : LONGEST_PULL;
            read = events.pull(max, wait.compareTo(limit) < 0 ? wait : limit, this::lease);
        }
        if (read.isEmpty() && !replaysFirst && (replaying || wait.isZero())) {
            read = pullReplays(max);
        }
        attempts.recall(read);
        return Collections.unmodifiableList(read);
    }

    @Override
    public List<Delivery> stopIntake() {
        return List.of();
    }

    @Override
    public List<Delivery> renew(List<Delivery> held) {
        List<Delivery> lost = new ArrayList<>();
        for (Delivery delivery : held) {
            Leased event = (Leased) delivery;
            if (!event.renew(System.nanoTime(), lease, () -> tell(event, IN_PROGRESS))) {
                lost.add(event);
            }
        }
        return lost;
    }

    @Override
    public List<Delivery> settle(List<Settled> batch) {
        List<Delivery> lost = new ArrayList<>();
        List<Verdict> verdicts = new ArrayList<>(batch.size());
        List<Supplier<CompletableFuture<Long>>> notes = new ArrayList<>();
        List<CompletableFuture<Long>> burials = new ArrayList<>();
        long now = System.nanoTime();
        List<Settled> held = new ArrayList<>(batch.size());
        for (Settled settled : batch) {
            if (((Leased) settled.delivery()).isHeld(now, lease)) {
                held.add(settled);
            } else {
                lost.add(settled.delivery());
            }
        }
        SortedBatch<Leased> sorted = SortedBatch.of(held, Leased.class);
        for (Leased event : sorted.acks()) {
            verdicts.add(new Verdict(event, ACK));
        }
        for (SortedBatch.Retry<Leased> retry : sorted.retries()) {
            Settled next = retry.settled();
            notes.add(attempts.writing(retry.delivery(), next.nextAttempt(), 0, next.postponedSince()));
            verdicts.add(new Verdict(
                    retry.delivery(), ("-NAK {\"delay\":" + retry.delay().toNanos() + "}").getBytes(US_ASCII)));
        }
        for (SortedBatch.Death<Leased> death : sorted.deaths()) {
            burials.add(dead.bury(death.delivery(), death.cause()));
            verdicts.add(new Verdict(death.delivery(), ACK));
        }
        burials.forEach(burial -> Calls.await("store a dead letter", burial));
        lost.addAll(conclude(notes, verdicts));
        return lost;
    }

    @Override
    public void release(List<Delivery> unstarted) {
        List<Verdict> verdicts = new ArrayList<>();
        List<Supplier<CompletableFuture<Long>>> notes = new ArrayList<>();
        long now = System.nanoTime();
        for (Delivery delivery : unstarted) {
            Leased event = (Leased) delivery;
            if (event.isHeld(now, lease)) {
                notes.add(attempts.writing(event, event.attempt(), event.returns(), event.postponedSince()));
                verdicts.add(new Verdict(event, NAK));
            }
        }
        conclude(notes, verdicts);
    }

    @Override
    public void close() {
        events.close();
        replays.close();
    }

    private List<Leased> pullReplays(int max) {
        List<Leased> read = replays.pull(max, Duration.ZERO, this::lease);
        replaying = !read.isEmpty();
        nextLookForReplays = System.nanoTime() + LONGEST_PULL.toNanos();
        return read;
    }

    private Leased lease(Message message) {
        String subject = message.getSubject();
        return new Leased(
                message,
                subject.startsWith(replayPrefix) ? subject.substring(replayPrefix.length()) : subject,
                message.getReplyTo().startsWith(firstDelivery)
                        ? 1
                        : message.metaData().deliveredCount(),
                adopted);
    }

    /**
     * Tells the server once the notes are stored, and returns the events whose lease ran out meanwhile. An
     * acknowledgement goes out even so, since its dead copy exists; a late nak would take the event from its next holder.
     */
    private List<Leased> conclude(List<Supplier<CompletableFuture<Long>>> notes, List<Verdict> verdicts) {
        Calls.insist("store an attempt", notes);
        long now = System.nanoTime();
        List<Leased> lost = new ArrayList<>();
        List<Leased> acknowledged = new ArrayList<>(verdicts.size());
        Leased returned = null;
        for (Verdict verdict : verdicts) {
            boolean held = verdict.event.end(now, lease);
            if (verdict.word.length == 0) {
                acknowledged.add(verdict.event);
            } else if (held) {
                tell(verdict.event, verdict.word);
                returned = verdict.event;
            } else {
                lost.add(verdict.event);
            }
        }
        // A consumer takes these in order, so one answer confirms the batch, and keeps reads from outrunning it.
        if (!acknowledged.isEmpty()) {
            Calls.insist("settle events", () -> acknowledge(acknowledged));
            attempts.forget(acknowledged);
        } else if (returned != null) {
            // A nak is never repeated, since the event may have its next holder by then.
            Leased last = returned;
            Calls.insist("hand back events", () -> ask(last, NOTHING));
        }
        return lost;
    }

    private CompletableFuture<Message> acknowledge(List<Leased> events) {
        int last = events.size() - 1;
        events.subList(0, last).forEach(event -> tell(event, ACK));
        return ask(events.get(last), ACK);
    }

    private CompletableFuture<Message> ask(Leased event, byte[] word) {
        return link.ask(event.message.getReplyTo(), null, word, Calls.PATIENCE);
    }

    private void tell(Leased event, byte[] word) {
        link.publish(event.message.getReplyTo(), null, null, word);
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Verdict(Leased event, byte[] word) {}
}
