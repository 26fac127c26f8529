package dev.waybill;

import java.util.List;

/**
 * The injectable view of this application's active queues, with the means to pause them.
 *
 * <p>A name is a pattern or a topic, and stands for every queue with a handler of it. Any other is an {@link
 * IllegalArgumentException}.
 */
public interface Queues {
    /** Every active queue. It asks the brokers for their counts. */
    List<QueueInfo> list();

    /** One queue. Where a name has several, it is the durable one. */
    QueueInfo get(String name);

    /**
     * Starts no further handler in this replica, and releases the events that wait for one. Running handlers finish, and it
     * does not wait for them. Readiness is not affected.
     */
    void pause(String name);

    /** Lifts {@link #pause} and {@link #pauseGroup} in this replica, and no other kind of pause. */
    void resume(String name);

    /**
     * Pauses the queue in every live replica of the group, this one first. A replica that starts later is not paused.
     *
     * @throws TransportUnavailableException if the others could not be told
     */
    void pauseGroup(String name);

    /**
     * Resumes the queue in every live replica of the group, this one first.
     *
     * @throws TransportUnavailableException if the others could not be told
     */
    void resumeGroup(String name);
}
