package dev.waybill.spi;

import dev.waybill.Headers;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.TransportUnsupportedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The source for a plain subscription, where the broker keeps nothing and cannot be slowed. It buffers up to the queue's
 * {@code prefetch} and {@code max-buffered}, and hands the rest to the core as overflow. Settling does nothing.
 */
public final class Subscription implements Source {
    private final QueueSpec.Limits limits;
    private final PushBuffer<Arrival> buffer = new PushBuffer<>();
    private final AtomicReference<@Nullable Runnable> unsubscribe;
    private volatile @Nullable Consumer<Delivery> overflow;

    /**
     * The caller subscribes, and passes what arrives to {@link #offer}.
     *
     * @param unsubscribe run once. It returns within a second or so, if possible after the last message has been offered.
     */
    public Subscription(QueueSpec queue, Runnable unsubscribe) {
        this.limits = queue.limits();
        this.unsubscribe = new AtomicReference<>(unsubscribe);
    }

    /** Takes a message from the broker's thread, without blocking. */
    public void offer(WireMessage message, @Nullable ReplyAddress replyTo) {
        Arrival arrival = new Arrival(message, replyTo);
        Consumer<Delivery> spill = overflow;
        if (spill != null && buffer.holds(limits.prefetch(), limits.maxBuffered())) {
            spill.accept(arrival);
        } else {
            buffer.add(arrival);
        }
    }

    /** Says that the subscription has ended by itself. What is buffered can still be read. */
    public void fail(MessagingException cause) {
        buffer.fail(cause);
    }

    @Override
    public void divertOverflow(Consumer<Delivery> sink) {
        overflow = sink;
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        return stamped(buffer.take(max, wait));
    }

    @Override
    public void wake() {
        buffer.wake();
    }

    /** Final: the core never reads a subscription again after this. */
    @Override
    public List<Delivery> stopIntake() {
        close();
        return stamped(buffer.takeAll());
    }

    @Override
    public boolean takesAcks() {
        return false;
    }

    @Override
    public List<Delivery> settle(List<Settled> batch) {
        return List.of();
    }

    @Override
    public void release(List<Delivery> unstarted) {
        throw new TransportUnsupportedException("A subscription cannot take messages back");
    }

    @Override
    public void close() {
        Runnable once = unsubscribe.getAndSet(null);
        try {
            if (once != null) {
                once.run();
            }
            buffer.fail(new TransportUnavailableException("The subscription has ended"));
        } catch (RuntimeException e) {
            buffer.fail(new TransportUnavailableException("The subscription has ended with its connection", e));
        }
    }

    private static List<Delivery> stamped(List<Delivery> read) {
        long now = System.nanoTime();
        read.forEach(delivery -> ((Arrival) delivery).readAt = now);
        return read;
    }

    private static final class Arrival implements Delivery {
        private final WireMessage message;
        private final @Nullable ReplyAddress replyTo;
        private final long arrivedAt = System.nanoTime();
        private long readAt = arrivedAt;

        Arrival(WireMessage message, @Nullable ReplyAddress replyTo) {
            this.message = message;
            this.replyTo = replyTo;
        }

        @Override
        public int attempt() {
            return 1;
        }

        @Override
        public int returns() {
            return 0;
        }

        @Override
        public @Nullable ReplyAddress replyTo() {
            return replyTo;
        }

        @Override
        public long waitedNanos() {
            return readAt - arrivedAt;
        }

        @Override
        public byte[] body() {
            return message.body();
        }

        @Override
        public int headerCount() {
            return message.headerCount();
        }

        @Override
        public long headerBytes() {
            return message.headerBytes();
        }

        @Override
        public Headers headers() {
            return message.headers();
        }

        @Override
        public @Nullable String header(String name) {
            return message.header(name);
        }
    }
}
