package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.Wire;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A message that one channel holds under one tag. */
final class RabbitDelivery extends AmqpMessage implements Delivery {
    private final Envelope envelope;
    private final AtomicInteger heldCount;
    private final @Nullable ReplyAddress replyTo;
    private final long arrivedAt;
    private long waitedNanos;
    private boolean settled;

    /** {@code heldCount} counts the unsettled deliveries of the consumer that received this one. */
    RabbitDelivery(Origin origin, Envelope envelope, BasicProperties properties, byte[] body, AtomicInteger heldCount) {
        super(properties, body, routedPattern(origin.queue(), envelope.getExchange(), envelope.getRoutingKey()));
        this.envelope = envelope;
        this.heldCount = heldCount;
        boolean request = origin.queue().request();
        String address = properties.getReplyTo();
        this.replyTo = request && address != null && origin.mayReplyTo().test(address)
                ? new ReplyAddress(address, Names.clip(properties.getCorrelationId()))
                : null;
        this.arrivedAt = request ? System.nanoTime() : 0;
        heldCount.incrementAndGet();
    }

    long tag() {
        return envelope.getDeliveryTag();
    }

    /** Whether this is a reply that some caller's {@code reply_to} aimed at a work queue. */
    boolean isStrayReply() {
        return Publication.REPLY_TYPE.equals(properties().getType());
    }

    void markRead(long now) {
        waitedNanos = now - arrivedAt;
    }

    /** False if it was settled before. Called under the ledger's lock. */
    boolean markSettled() {
        if (settled) {
            return false;
        }
        settled = true;
        heldCount.decrementAndGet();
        return true;
    }

    @Override
    public int attempt() {
        Object value = table().get(Wire.ATTEMPT);
        return value == null ? 1 : Wire.attempt(this);
    }

    /** On a first delivery a count can only be the sender's. A classic queue gives the flag and no count. */
    @Override
    public int returns() {
        if (!envelope.isRedeliver()) {
            return 0;
        }
        long count = table().get("x-delivery-count") instanceof Number number ? number.longValue() : 1;
        return (int) Math.max(1, Math.min(Integer.MAX_VALUE, count));
    }

    @Override
    public @Nullable ReplyAddress replyTo() {
        return replyTo;
    }

    @Override
    public long waitedNanos() {
        return waitedNanos;
    }

    /** What deliveries need to know of where they come from. */
    record Origin(QueueSpec queue, Predicate<String> mayReplyTo) {}
}
