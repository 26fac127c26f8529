package dev.waybill.spi;

import dev.waybill.TransportUnavailableException;
import dev.waybill.TransportUnsupportedException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a broker. After a loss the core closes it and opens a new one, so it never reconnects by itself.
 *
 * <p>Methods may be called from several threads at once, unless they say otherwise. They throw
 * {@link TransportUnavailableException} for a fault that may pass. Any other exception, such as one for refused
 * credentials or a queue declared with other arguments, fails a starting deployment at once. No message holds a password.
 */
public interface Transport {
    /** Makes one attempt to connect. Replies can be received when it returns. */
    void open(Listener listener);

    /** Creates what the queue needs, if missing. Called after each open, and before each {@link #source}. */
    void declare(QueueSpec queue);

    /** Opens a reader of a declared queue. If the broker keeps no queue for it, it is subscribed on return. */
    Source source(QueueSpec queue);

    /**
     * Makes the caller the owner of a declared event queue, or returns null while another is. A replica that stands by calls
     * it four times a second. Called only with {@link Feature#ORDER}.
     *
     * @param owner names the caller across connections. It has closed its last source, so a hold in its name may be taken over
     */
    default @Nullable ExclusiveSource tryOwn(QueueSpec queue, String owner) {
        throw new TransportUnsupportedException("This transport keeps no order");
    }

    /**
     * Opens a reader of all events of the queue's patterns from now on, whatever the groups get. The queue is not declared. The
     * source counts as a consumer, throws if it may have missed an event, and leaves nothing behind two minutes after its
     * process has died. The core acknowledges each event as it reads it, and keeps an {@link ExclusiveSource} alive. Called only
     * with {@link Feature#BROADCAST}.
     */
    default Source listen(QueueSpec queue) {
        throw new TransportUnsupportedException("This transport has no broadcasts");
    }

    /** Whether the broker has this event queue. It declares nothing. Called only with {@link Feature#LOOK_UP}. */
    default boolean exists(QueueSpec queue) {
        throw new TransportUnsupportedException("This transport cannot look a queue up");
    }

    /**
     * Writes the messages in order, and ends each with {@link Outgoing#confirm()} or {@link Outgoing#fail}, now or later,
     * from any thread. It may block. One thread calls it at a time. If it throws, the connection counts as lost.
     */
    void send(List<Outgoing> batch);

    /** True if {@link #send} never blocks and is thread-safe, so that callers may run it on their own threads. */
    default boolean sendsInline() {
        return false;
    }

    /**
     * Sends one message on its caller's thread if that is sure not to block, which saves a lone caller a hand-over. Never
     * called beside {@link #send}. Returns false, having done nothing, if it cannot be sure.
     */
    default boolean trySend(Outgoing message) {
        return false;
    }

    /** How many events of a declared queue wait for a reader. Empty if the broker keeps none, or cannot tell. */
    default OptionalLong backlog(QueueSpec queue) {
        return OptionalLong.empty();
    }

    /** The dead letters of an event queue. Called only if the transport keeps them. */
    DeadLetterStore deadLetters(QueueSpec queue);

    /** Destroys a group's queue for a pattern and its dead letters, if any. Called only if the transport keeps queues. */
    void retire(String group, String pattern);

    /** Writes in a caller's transaction. Called only if the factory {@link TransportFactory#isDatabase() is a database}. */
    default TransactionalStore store() {
        throw new TransportUnsupportedException("This transport is no database");
    }

    /**
     * Flushes for at most the grace, then drops the connection, ends its threads, unblocks every call in progress and
     * fails each unconfirmed message. Safe to call twice, and during or after a half-finished open.
     */
    void close(Duration grace);

    /** What a transport tells the core. Calls come from any thread and do not block. */
    interface Listener {
        /** A reply arrived for the request whose {@link Outgoing#id()} this is. */
        void reply(String correlationId, WireMessage reply);

        /** The broker says that nobody serves the request with this id. */
        void noResponder(String correlationId);

        /** The connection is unusable. */
        void lost(Throwable cause);
    }
}
