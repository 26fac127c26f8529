package dev.waybill;

import java.util.List;

/**
 * The injectable view of this application's active queues, with the means to pause them.
 *
 * <p>A name is a pattern or a topic, and stands for every queue with a handler of it. Any other is an {@link
 * IllegalArgumentException}.
 */
public interface Queues {
    /** Every active queue. It asks the brokers for their counts, and waits for no pass over dead letters. */
    List<QueueInfo> list();

    /** One queue. Where a name has several, it is the durable one. */
    QueueInfo get(String name);

    /**
     * This replica, and then the others of its group. It asks them, and waits half a second at most. One that has not answered for
     * ten seconds is left out. Without the group's channel, or during an outage, only this one is known.
     */
    List<ReplicaInfo> replicas();

    /** Every transport. It asks no broker. */
    List<TransportInfo> transports();

    /** Every handler and client method, by pattern. */
    List<ContractInfo> contracts();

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
