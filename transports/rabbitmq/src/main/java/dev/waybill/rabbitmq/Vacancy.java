package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Judges by a queue's counts whether all messages of its earlier readers are back.
 *
 * <p>The broker counts the consumers of a lost node until that returns. Before 4.3 it takes back the messages of the active
 * one at once, but leaves a replaced one its own. From 4.3 it takes back all, after a timeout.
 *
 * <p>A queue without a leader reads as unused and empty. So after an unclean end, that reading has to last.
 */
final class Vacancy {
    static final Duration MARGIN = Duration.ofSeconds(1);
    static final Duration ELECTION = Duration.ofSeconds(10);
    static final Duration UNWATCHED = Duration.ofSeconds(2);
    private static final int NONE = -1;

    private final Duration disconnectedTimeout;
    private final LongSupplier nanoTime;
    private int watchedConsumers = NONE;
    private long watchedSince;
    private long lookedAt;
    private boolean sawKeptMessages;

    /** The timeout is zero before 4.3. */
    Vacancy(Duration disconnectedTimeout, LongSupplier nanoTime) {
        this.disconnectedTimeout = disconnectedTimeout;
        this.nanoTime = nanoTime;
    }

    /** Each question costs a round trip, so it is asked only when the counts do not decide. */
    boolean isShownBy(AMQP.Queue.DeclareOk counts, BooleanSupplier endedUncleanly, BooleanSupplier ownerIsLost) {
        int consumers = counts.getConsumerCount();
        if (consumers == 0 && counts.getMessageCount() == 0 && endedUncleanly.getAsBoolean()) {
            return hasLasted(consumers, ELECTION);
        }
        if (consumers > 0 && ownerIsLost.getAsBoolean()) {
            if (consumers == 1 || !disconnectedTimeout.isZero()) {
                return hasLasted(consumers, disconnectedTimeout.plus(MARGIN));
            }
            sawKeptMessages = true;
        }
        watchedConsumers = NONE;
        return consumers == 0;
    }

    /** Whether a lost node's replaced consumers have kept their messages while this replica was waiting. */
    boolean sawKeptMessages() {
        return sawKeptMessages;
    }

    private boolean hasLasted(int consumers, Duration time) {
        long now = nanoTime.getAsLong();
        // In a long pause, another replica may have owned the queue and crashed.
        if (consumers != watchedConsumers || now - lookedAt > UNWATCHED.toNanos()) {
            watchedConsumers = consumers;
            watchedSince = now;
        }
        lookedAt = now;
        return now - watchedSince >= time.toNanos();
    }
}
