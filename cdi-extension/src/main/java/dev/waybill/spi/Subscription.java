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
 * {@code max-buffered}, and events also up to its {@code prefetch}. The rest goes to the core as overflow. Settling does
 * nothing.
 */
public final class Subscription implements PushSource {
    private static final int BYTES_OF_OBJECTS = 1024;

    private final int maxCount;
    private final long maxBytes;
    private final PushBuffer<Arrival> buffer = new PushBuffer<>();
    private final AtomicReference<@Nullable Runnable> unsubscribe;
    private volatile @Nullable Consumer<Delivery> overflow;
    private volatile @Nullable Consumer<Delivery> direct;
    private volatile @Nullable HeldRequests held;

    /** Sends a request that has not started to another replica. */
    public interface Forwarder {
        /** Returns false if it is certain that the request was not sent. */
        boolean forward(WireMessage request, @Nullable ReplyAddress replyTo, Duration waited);
    }

    /**
     * The caller subscribes, and passes what arrives to {@link #offer}.
     *
     * @param unsubscribe run once. It returns within a second or so, if possible after the last message has been offered.
     */
    public Subscription(QueueSpec queue, Runnable unsubscribe) {
        this.maxCount = queue.request() ? Integer.MAX_VALUE : queue.prefetch();
        this.maxBytes = queue.limits().maxBuffered();
        this.unsubscribe = new AtomicReference<>(unsubscribe);
    }

    /** Takes a message from the broker's thread, without blocking. */
    public void offer(WireMessage message, @Nullable ReplyAddress replyTo) {
        Arrival arrival = new Arrival(message, replyTo);
        Consumer<Delivery> spill = overflow;
        Consumer<Delivery> sink = direct;
        if (sink != null) {
            sink.accept(arrival);
        } else if (spill != null && buffer.holds(maxCount, maxBytes)) {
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
    public void pushTo(Consumer<Delivery> sink) {
        direct = sink;
    }

    @Override
    public void watch(HeldRequests pushed) {
        held = pushed;
    }

    /** How many more requests this replica could start soon. */
    public int room() {
        HeldRequests pushed = held;
        return pushed == null ? 0 : pushed.room();
    }

    /** Whether a request has waited for longer than this without starting. */
    public boolean isBehindBy(Duration time) {
        HeldRequests pushed = held;
        return pushed != null && pushed.longestWaitNanos() > time.toNanos();
    }

    /** Gives away the oldest request that has not started, and returns its weight. If it stays here, that is 0. */
    public long forwardOldest(Forwarder forwarder) {
        HeldRequests pushed = held;
        Consumer<Delivery> sink = direct;
        if (pushed == null || sink == null || !(pushed.takeBack() instanceof Arrival arrival)) {
            return 0;
        }
        arrival.readAt = System.nanoTime();
        if (forwarder.forward(arrival.message, arrival.replyTo, Duration.ofNanos(arrival.waitedNanos()))) {
            return arrival.weight();
        }
        sink.accept(arrival);
        return 0;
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

        /** With the objects around it, or a flood of tiny messages would take many times {@code max-buffered}. */
        @Override
        public long weight() {
            return message.weight() + BYTES_OF_OBJECTS;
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
