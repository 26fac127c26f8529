package dev.waybill.spi;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * A reader of one queue. A delivery is renewed, settled or released only through the source that gave it.
 *
 * <p>One thread calls {@link #read}, {@link #limit}, {@link #stopIntake} and {@link #release}. Beside it, others call
 * {@link #renew} and {@link #settle}, also at the same time, so a renewal can race with its delivery's settlement and must
 * not undo it. If any method throws, the core closes the source, declares the queue again and opens another.
 */
public interface Source {
    /**
     * Returns up to {@code max} deliveries in queue order, as soon as there is one. With a zero wait, nothing means that
     * nothing is due, and the source fetches nothing ahead. Throws if the queue, consumer or connection is gone.
     */
    List<Delivery> read(int max, Duration wait);

    /**
     * Sets how many unsettled deliveries a broker that pushes may hand over from now on. Called before the first read,
     * and whenever the pace changes much. Never more than {@link QueueSpec#prefetch()}, which bounds the total.
     */
    default void limit(int window) {}

    /**
     * Says where deliveries go that the broker pushes beyond the queue's bounds. The core answers such a request with
     * {@code overloaded}, so pass on only one that no other replica can run. The sink does not block.
     */
    default void divertOverflow(Consumer<Delivery> sink) {}

    /** Makes a waiting read return early, if that is cheap. Called from any thread; it does not block. */
    default void wake() {}

    /** Stops the broker from pushing until the next read, and returns all that arrived but was not yet read. */
    List<Delivery> stopIntake();

    /** Extends each lease by {@link QueueSpec#lease()}, and returns the deliveries whose lease was already lost. */
    default List<Delivery> renew(List<Delivery> held) {
        return List.of();
    }

    /**
     * Applies the settlements, and returns the deliveries left alone because their lease was lost. A retry or dead copy
     * is confirmed before its original is acknowledged, and before this returns. Acknowledgements come in batches of
     * their own, and must not wait behind copies.
     */
    List<Delivery> settle(List<Settled> batch);

    /** False if the broker keeps nothing, so that {@link #settle} need not be called. */
    default boolean takesAcks() {
        return true;
    }

    /** Hands unstarted deliveries back at once: to the head of the queue and uncounted, as far as the broker allows. */
    void release(List<Delivery> unstarted);

    /** Ends the source, without blocking for long or throwing. What is unsettled comes back, now or after its lease. */
    void close();
}
