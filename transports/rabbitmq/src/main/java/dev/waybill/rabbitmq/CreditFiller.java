package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ThrottledLog;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Uses up the credit of a request queue's consumers with empty messages, so that they can be cancelled safely.
 *
 * <p>When a channel gets a quorum queue's delivery for a consumer that it has just cancelled, it returns the message
 * (see {@code rabbit_fifo_client:handle_delivery}). The next replica cannot tell that from a crash, so it does not run
 * the request. Only a consumer without credit is sure to have no delivery on its way, and AMQP cannot withdraw credit.
 */
final class CreditFiller {
    private static final System.Logger LOG = System.getLogger(CreditFiller.class.getName());
    private static final String FILLER_ID = "waybill-filler";
    /** Typed as a reply, so that a release that knows no fillers drops it unrun. It expires unless delivered at once. */
    static final BasicProperties FILLER = new BasicProperties.Builder()
            .type(Publication.REPLY_TYPE)
            .messageId(FILLER_ID)
            .expiration("0")
            .build();

    private static final int MAX_ROUND = 1000;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    /** Deliveries use the other connection, so they can arrive after their confirms. */
    private static final Duration DELIVERY_LAG = Duration.ofMillis(5);

    private static final long POLL_NANOS = 100_000;

    private final QueueSpec queue;
    private final ConfirmedPublisher publisher;
    private final BackgroundTasks tasks;
    private final ThrottledLog failures = new ThrottledLog(LOG);

    CreditFiller(QueueSpec queue, ConfirmedPublisher publisher, BackgroundTasks tasks) {
        this.queue = queue;
        this.publisher = publisher;
        this.tasks = tasks;
    }

    /** An adopted queue is left out, because its other consumers would take a filler for a request. */
    static boolean appliesTo(QueueSpec queue) {
        return queue.request() && queue.address() == null;
    }

    static boolean isFiller(BasicProperties properties) {
        return Publication.REPLY_TYPE.equals(properties.getType()) && FILLER_ID.equals(properties.getMessageId());
    }

    /** Returns once the consumers are full, or cannot be filled. None of their messages may be settled meanwhile. */
    void fill(List<ChannelConsumer.Subscription> consumers) {
        if (!appliesTo(queue)) {
            return;
        }
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        AtomicReference<@Nullable String> refusal = new AtomicReference<>();
        BooleanSupplier over = () -> unusedCredit(consumers) == 0
                || refusal.get() != null
                || !publisher.isWritable()
                || Thread.currentThread().isInterrupted()
                || System.nanoTime() - deadline > 0;
        // Other replicas get their share of each round, so the rounds grow.
        for (long factor = 1; !over.getAsBoolean(); factor = Math.min(MAX_ROUND, 2 * factor)) {
            int count = (int) Math.min(MAX_ROUND, factor * unusedCredit(consumers));
            // On another thread, because an alarm can block the write.
            Future<?> round = tasks.start(() -> publish(count, refusal));
            await(() -> round.isDone() || over.getAsBoolean());
            long deliveredBy = System.nanoTime() + DELIVERY_LAG.toNanos();
            await(() -> System.nanoTime() - deliveredBy > 0 || over.getAsBoolean());
        }
        if (unusedCredit(consumers) > 0) {
            String reason = refusal.get();
            failures.warn(() -> "A request that reaches RabbitMQ queue '" + queue.name()
                    + "' just as this replica stops reading may fail as outcome-unknown: "
                    + (reason == null ? "the broker did not deliver the filler messages in time" : reason));
        }
    }

    private void publish(int count, AtomicReference<@Nullable String> refusal) {
        try {
            publisher.publish(Collections.nCopies(count, new Publication("", queue.name(), true, FILLER, new byte[0])));
        } catch (IOException | ShutdownSignalException | MessagingException e) {
            refusal.set(AmqpErrors.describe(e));
        }
    }

    private static int unusedCredit(List<ChannelConsumer.Subscription> consumers) {
        return consumers.stream()
                .mapToInt(ChannelConsumer.Subscription::unusedCredit)
                .sum();
    }

    private static void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            LockSupport.parkNanos(POLL_NANOS);
        }
    }
}
