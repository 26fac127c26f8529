package dev.waybill.internal.memory;

import dev.waybill.Headers;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.ReplyAddress;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A message's entry in one queue. Each redelivery is a new entry, so a former holder cannot settle it. */
final class MemoryDelivery implements Delivery {
    final MemoryMessage message;
    final long position;
    /** When it is due, while delayed; when its lease lapses, while held. Guarded by the queue. */
    long until;
    /** Who holds it. Guarded by the queue. */
    @Nullable
    Object holder;

    long readAt;

    private final int attempt;
    private final int returns;
    private final @Nullable Instant postponedSince;

    MemoryDelivery(MemoryMessage message, long position, int attempt, int returns, @Nullable Instant postponedSince) {
        this.postponedSince = postponedSince;
        this.message = message;
        this.position = position;
        this.attempt = attempt;
        this.returns = returns;
    }

    MemoryDelivery released() {
        return new MemoryDelivery(message, position, attempt, returns, postponedSince);
    }

    MemoryDelivery lapsed() {
        return new MemoryDelivery(message, position, attempt + 1, returns + 1, postponedSince);
    }

    @Override
    public int attempt() {
        return attempt;
    }

    @Override
    public int returns() {
        return returns;
    }

    @Override
    public @Nullable Instant postponedSince() {
        return postponedSince;
    }

    @Override
    public @Nullable ReplyAddress replyTo() {
        return message.replyTo();
    }

    @Override
    public long waitedNanos() {
        return message.replyTo() == null ? 0 : readAt - message.sentAt();
    }

    @Override
    public byte[] body() {
        return message.body();
    }

    @Override
    public Headers headers() {
        return message.headers();
    }

    @Override
    public @Nullable String header(String name) {
        return message.header(name);
    }

    @Override
    public int headerCount() {
        return message.headerCount();
    }

    @Override
    public long headerBytes() {
        return message.headerBytes();
    }
}
