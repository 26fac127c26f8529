package dev.waybill;

import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One queue at one moment, as this replica sees it.
 *
 * @param name its topic or pattern, with {@code :broadcast} after it for that of a {@link Broadcast} handler
 * @param kind what it carries
 * @param transport the name of its transport
 * @param state what this replica does with it
 * @param pausedBy why it is paused; empty if it is not
 * @param trouble why it is failing, or null
 * @param inHand the messages that this replica has read and not yet settled
 * @param processed the deliveries that this replica has run or rejected since it started
 * @param failed those of them that failed or were rejected
 * @param backlog the events that wait at the broker; empty if it keeps none, or did not answer
 * @param deadLetters how many there are; empty if the broker keeps none, or did not answer
 */
public record QueueInfo(
        String name,
        Kind kind,
        String transport,
        State state,
        Set<PauseReason> pausedBy,
        @Nullable String trouble,
        int inHand,
        long processed,
        long failed,
        OptionalLong backlog,
        OptionalLong deadLetters) {
    /** What a queue carries. */
    public enum Kind {
        EVENTS,
        ORDERED_EVENTS,
        REQUESTS,
        BROADCAST,
        /** Events that wait in a database for the relay. */
        OUTBOX
    }

    /** What a replica does with a queue. */
    public enum State {
        RUNNING,
        PAUSED,
        /** Another replica owns this ordered queue. */
        STANDING_BY,
        /** It cannot be read, or all of its handlers are stuck. */
        FAILING,
        /** No consumer is started, as with {@code autostart=false}. */
        STOPPED
    }

    /** Each reason is lifted only by whoever gave it. */
    public enum PauseReason {
        /** {@link Queues#pause} or {@link Queues#pauseGroup}. */
        OPERATOR,
        /** Its {@code pause-after-failures} was reached. */
        BREAKER,
        /** The server is suspended, or still booting. */
        SERVER
    }

    public QueueInfo {
        pausedBy = Set.copyOf(pausedBy);
    }
}
