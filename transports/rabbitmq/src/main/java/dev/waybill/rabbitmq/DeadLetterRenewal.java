package dev.waybill.rabbitmq;

import dev.waybill.MessagingException;
import dev.waybill.spi.QueueSpec;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/**
 * Replaces the letters of one scan by fresh copies, once they have been read a few times. Before 4.3 each scan counts
 * against a {@code delivery-limit} policy, which a client can neither read nor override, and which would drop them.
 */
final class DeadLetterRenewal {
    private static final System.Logger LOG = System.getLogger(DeadLetterRenewal.class.getName());
    private static final int MAX_RETURNS = 3;

    private final ConfirmedPublisher publisher;
    private final CopyFactory copies;
    private final QueueSpec queue;
    private final BackgroundTasks tasks;
    private final Supplier<AckLedger> ledger;
    private boolean possible;
    private boolean begun;

    DeadLetterRenewal(
            QueueSpec queue,
            BrokerVersion version,
            ConfirmedPublisher publisher,
            BackgroundTasks tasks,
            Supplier<AckLedger> ledger) {
        this.queue = queue;
        this.publisher = publisher;
        this.copies = publisher.copiesOf(queue);
        this.tasks = tasks;
        this.ledger = ledger;
        this.possible = !version.isAtLeast(4, 3);
    }

    /** Once it has begun, all later letters are copied too, so that they stay behind the earlier ones. */
    void offer(List<RabbitDelivery> letters) throws IOException {
        if (possible && !begun && letters.stream().anyMatch(letter -> letter.returns() >= MAX_RETURNS)) {
            begun = true;
            possible = publisher.isRead(tasks);
        }
        if (!possible || !begun) {
            return;
        }
        try {
            publisher.move(
                    letters,
                    letters.stream()
                            .map(stored -> copies.renewal(DeadLetterMessage.of(queue, stored)))
                            .toList(),
                    ledger.get());
        } catch (MessagingException refused) {
            // A full dead queue must still be readable. The originals go back.
            possible = false;
            LOG.log(System.Logger.Level.DEBUG, "Cannot renew the dead letters", refused);
        }
    }
}
