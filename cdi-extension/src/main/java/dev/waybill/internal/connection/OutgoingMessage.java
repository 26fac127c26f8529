package dev.waybill.internal.connection;

import static java.util.Objects.requireNonNull;

import dev.waybill.MessagingException;
import dev.waybill.internal.threads.NodeList;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.ReplyAddress;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message on its way to a transport. Subclasses say what happens when it is confirmed, fails or expires. */
public abstract class OutgoingMessage implements Outgoing {
    private static final long MILLISECOND = 1_000_000;

    /** What is sent. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared, and a copy would cost.
    public record Content(
            String id, String pattern, @Nullable String contentType, Map<String, String> headers, byte[] body) {}

    private final Content content;
    private final Timekeeper time;
    private final long deadline;
    private volatile boolean sent;

    /** Guarded by its {@link SendWindow}. */
    NodeList.@Nullable Node<OutgoingMessage> node;

    /** Set before a transport sees it. */
    @Nullable
    SendQueue queue;

    protected OutgoingMessage(Content content, Timekeeper time, long deadline) {
        this.content = content;
        this.time = time;
        this.deadline = deadline;
    }

    @Override
    public final String id() {
        return content.id();
    }

    @Override
    public final String pattern() {
        return content.pattern();
    }

    @Override
    public final @Nullable String contentType() {
        return content.contentType();
    }

    @Override
    public final Map<String, String> headers() {
        return content.headers();
    }

    @Override
    public final byte[] body() {
        return content.body();
    }

    @Override
    public final Duration timeLeft() {
        return Duration.ofNanos(Math.max(MILLISECOND, nanosLeft()));
    }

    @Override
    public ReplyAddress replyTo() {
        throw new IllegalStateException("Only a reply has an address");
    }

    @Override
    public final void handBack(MessagingException reason) {
        requireNonNull(queue).putBack(this);
    }

    /** Whether a transport was given it. */
    public final boolean wasSent() {
        return sent;
    }

    public final long deadline() {
        return deadline;
    }

    public final long nanosLeft() {
        return deadline - time.nanoTime();
    }

    /** Ends a message whose deadline has passed. */
    protected abstract void expire();

    /** Whether its sender has been told its fate, so that it must not be sent any more. */
    protected boolean hasEnded() {
        return false;
    }

    /** The last moment at which headers may change. */
    protected void sending() {}

    final void markSent() {
        sending();
        sent = true;
    }

    final void markUnsent() {
        sent = false;
    }
}
