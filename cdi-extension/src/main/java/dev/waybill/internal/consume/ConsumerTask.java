package dev.waybill.internal.consume;

import dev.waybill.internal.threads.Supervisor;
import java.util.List;
import java.util.Optional;

/** What one reading thread does: a queue's endless loop, or a drain. All but {@link #run} may be called from any thread. */
sealed interface ConsumerTask extends Runnable, Supervisor.Supervised permits QueueLoop, Drain {
    /** Follows the server's pause, and the operator's. It does not wait. */
    void follow(Pause pause);

    /** Whether it is paused, with no handler still running. */
    boolean isAtRest();

    /** Makes {@link #run} return once the running handlers have settled. It does not wait. */
    void stop();

    /** Interrupts the running handlers of a stopped task, leaves their messages unsettled, and names them. */
    List<String> abandon();

    /** What readiness should know of it. */
    Optional<QueueStatus> status();
}
