package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import dev.waybill.MessagingException;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.SortedBatch;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies settlements on one channel. A retry or a death is a confirmed copy, and then an acknowledgement. */
final class Settler {
    private final QueueSpec queue;
    private final AckLedger ledger;
    private final ConfirmedPublisher publisher;
    private final CopyFactory copyFactory;
    private final @Nullable QueueKeeper keeper;

    /** {@code keeper} is null for a queue that has no copies. */
    Settler(QueueSpec queue, AckLedger ledger, ConfirmedPublisher publisher, @Nullable QueueKeeper keeper) {
        this.queue = queue;
        this.ledger = ledger;
        this.publisher = publisher;
        this.copyFactory = publisher.copiesOf(queue);
        this.keeper = keeper;
    }

    void settle(List<Settled> batch) throws IOException {
        SortedBatch<RabbitDelivery> sorted = SortedBatch.of(batch, RabbitDelivery.class);
        ledger.ack(sorted.acks());
        if (!sorted.retries().isEmpty() || !sorted.deaths().isEmpty()) {
            move(sorted, requireNonNull(keeper));
        }
    }

    private void move(SortedBatch<RabbitDelivery> sorted, QueueKeeper targets) throws IOException {
        List<RabbitDelivery> originals = new ArrayList<>();
        List<Publication> copies = new ArrayList<>();
        for (SortedBatch.Retry<RabbitDelivery> retry : sorted.retries()) {
            Duration delay = retry.delay();
            if (retry.settled().notBefore() == null) {
                targets.beforeRetry(delay);
            } else {
                delay = DelayLadder.step(delay);
                targets.beforeDelay(delay);
            }
            originals.add(retry.delivery());
            copies.add(copyFactory.retry(retry.delivery(), retry.settled().retryHeaders(), delay));
        }
        for (SortedBatch.Death<RabbitDelivery> death : sorted.deaths()) {
            originals.add(death.delivery());
            Instant now = Instant.now();
            copies.add(copyFactory.dead(death.delivery(), death.headers(now), now));
        }
        boolean deaths = !sorted.deaths().isEmpty();
        if (deaths) {
            targets.aroundDeaths();
        }
        try {
            publisher.move(originals, copies, ledger);
        } catch (MessagingException e) {
            // A message that is too large to copy would come back for ever. Once it is rejected, the broker moves it to
            // the dead queue.
            if (queue.declare() && AmqpErrors.replyCode(e) == AMQP.PRECONDITION_FAILED) {
                ledger.reject(publisher.uncopyable(originals), false);
            }
            throw e;
        }
        if (deaths) {
            targets.aroundDeaths();
        }
    }
}
