package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.Wire;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A message that one channel holds under one tag. */
final class RabbitDelivery extends AmqpMessage implements Delivery {
    private static final byte[] ELSEWHERE = {};

    private final Envelope envelope;
    private final AtomicInteger heldCount;
    private final ReturnCount returnCount;
    private final long arrivedAt;
    private byte[] body;
    private Spool.@Nullable Entry spooled;
    private @Nullable ReplyAddress replyTo;
    private long waitedNanos;
    private boolean settled;

    /** {@code heldCount} counts the unsettled deliveries of the consumer that received this one. */
    RabbitDelivery(
            QueueSpec queue,
            Envelope envelope,
            BasicProperties properties,
            byte[] body,
            AtomicInteger heldCount,
            ReturnCount returnCount) {
        super(properties, ELSEWHERE, routedPattern(queue, envelope.getExchange(), envelope.getRoutingKey()));
        this.envelope = envelope;
        this.body = body;
        this.heldCount = heldCount;
        this.returnCount = returnCount;
        this.arrivedAt = queue.request() ? System.nanoTime() : 0;
        heldCount.incrementAndGet();
    }

    @Override
    public byte[] body() {
        return spooled == null ? body : spooled.read();
    }

    /** Moves the body out of the heap until it is asked for. Called before any other thread sees this delivery. */
    void moveTo(Spool spool) throws IOException {
        spooled = spool.write(body);
        body = ELSEWHERE;
    }

    /** Frees a body that is still on disk. */
    void discardBody() {
        if (spooled != null) {
            spooled.discard();
        }
    }

    long tag() {
        return envelope.getDeliveryTag();
    }

    /** Whether this is a reply that some caller's {@code reply_to} aimed at a work queue. */
    boolean isStrayReply() {
        return Publication.REPLY_TYPE.equals(properties().getType());
    }

    boolean isFiller() {
        return CreditFiller.isFiller(properties());
    }

    /** Records how long a request waited in the buffer, and its reply address if that is allowed. */
    void markRead(long now, ReplyTargets targets) throws IOException {
        waitedNanos = now - arrivedAt;
        String address = properties().getReplyTo();
        if (address != null && targets.allows(address)) {
            replyTo = new ReplyAddress(address, Names.truncate(properties().getCorrelationId()));
        }
    }

    /** False if it was settled before. Called under the ledger's lock. */
    boolean markSettled() {
        if (settled) {
            return false;
        }
        settled = true;
        heldCount.decrementAndGet();
        discardBody();
        return true;
    }

    @Override
    public int attempt() {
        Object value = table().get(Wire.ATTEMPT);
        return value == null ? 1 : Wire.attempt(this);
    }

    /** A count on a first delivery came from the sender, and is ignored. */
    @Override
    public int returns() {
        return envelope.isRedeliver() ? returnCount.read(table()) : 0;
    }

    @Override
    public @Nullable ReplyAddress replyTo() {
        return replyTo;
    }

    @Override
    public long waitedNanos() {
        return waitedNanos;
    }
}
