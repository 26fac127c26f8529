package dev.waybill.nats;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.Wire;
import io.nats.client.Message;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An event that a consumer has handed over. The server checks no owner, so the lease is kept by this process's clock. */
final class JetStreamDelivery extends IncomingMessage implements Delivery {
    /** Where it was first published, which for a replayed event is not where it was read. */
    final String subject;
    /** How often the server has delivered it, for whatever reason. */
    final long deliveries;

    /** Whether it comes from the stream of replays. */
    final boolean copy;

    private long leasedAt = System.nanoTime();
    private boolean ended;
    private AttemptNotes.Note note = AttemptNotes.Note.NONE;

    JetStreamDelivery(Message message, String subject, long deliveries, boolean adopted, boolean copy) {
        super(message, adopted ? subject : null);
        this.subject = subject;
        this.deliveries = deliveries;
        this.copy = copy;
        if (copy) {
            recall(AttemptNotes.Note.NONE);
        }
    }

    @Override
    public int attempt() {
        return note.attempt() + lapses();
    }

    @Override
    public int returns() {
        return note.returns() + lapses();
    }

    @Override
    public @Nullable Instant postponedSince() {
        return note.postponedSince();
    }

    /** Its place in its stream. */
    long sequence() {
        return message.metaData().streamSequence();
    }

    /** How many deliveries its consumer has made, this one included. */
    long consumerSequence() {
        return message.metaData().consumerSequence();
    }

    AttemptNotes.Note note() {
        return note;
    }

    /** Called before the core sees the delivery. */
    void recall(AttemptNotes.Note found) {
        // A copy starts with the attempt of its original, until it has a note of its own.
        note = copy && found.equals(AttemptNotes.Note.NONE)
                ? new AttemptNotes.Note(0, 0, Wire.attempt(this), 0, Wire.postponedSince(this))
                : found;
    }

    synchronized boolean isHeld(long now, long lease) {
        return !ended && now - leasedAt < lease;
    }

    /** Runs the renewal under the lock, so that it cannot follow a nak, whose delay it would replace. */
    synchronized boolean renew(long now, long lease, Runnable renewal) {
        boolean held = isHeld(now, lease);
        if (held) {
            renewal.run();
            leasedAt = now;
        }
        return held;
    }

    /** Stops renewals, and returns whether the lease was still held. */
    synchronized boolean end(long now, long lease) {
        boolean held = isHeld(now, lease);
        ended = true;
        return held;
    }

    /** A server that crashed may have forgotten deliveries that the note knows of. */
    private int lapses() {
        return (int) Math.max(0, Math.min(deliveries - note.deliveries() - 1, Integer.MAX_VALUE / 2));
    }
}
