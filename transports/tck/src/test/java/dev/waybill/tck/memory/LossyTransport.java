package dev.waybill.tck.memory;

import dev.waybill.Settlement;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** Plays publish and subscribe on the memory transport, by giving each source a queue that ends with it. */
final class LossyTransport implements Transport {
    private final Transport memory;

    LossyTransport(Transport memory) {
        this.memory = memory;
    }

    @Override
    public void open(Listener listener) {
        memory.open(listener);
    }

    @Override
    public void declare(QueueSpec queue) {
        // Nothing exists until there is a subscriber.
    }

    @Override
    public Source source(QueueSpec queue) {
        String subscriber = UUID.randomUUID().toString();
        QueueSpec own =
                new QueueSpec(subscriber, queue.patterns(), false, null, true, queue.limits(), queue.retryDelays());
        return new Subscription(memory.source(own), () -> memory.retire(subscriber, queue.pattern()));
    }

    @Override
    public void send(List<Outgoing> batch) {
        memory.send(batch.stream().map(LossyTransport::requiringNoConsumer).toList());
    }

    @Override
    public DeadLetterStore deadLetters(QueueSpec queue) {
        throw new AssertionError("The core asked for dead letters that the transport does not keep");
    }

    @Override
    public void retire(String group, String pattern) {
        throw new AssertionError("The core retired a queue that the transport does not keep");
    }

    @Override
    public void close(Duration grace) {
        memory.close(grace);
    }

    private static Outgoing requiringNoConsumer(Outgoing outgoing) {
        return Overrides.of(Outgoing.class, outgoing, "requiresConsumer", false);
    }

    private record Subscription(Source queue, Runnable unsubscribe) implements Source {
        @Override
        public List<Delivery> read(int max, Duration wait) {
            List<Delivery> read = queue.read(max, wait);
            queue.settle(read.stream()
                    .map(delivery -> new Settled(delivery, Settlement.ACK))
                    .toList());
            return read;
        }

        @Override
        public void wake() {
            queue.wake();
        }

        @Override
        public List<Delivery> stopIntake() {
            return read(Integer.MAX_VALUE, Duration.ZERO);
        }

        @Override
        public List<Delivery> settle(List<Settled> batch) {
            return List.of();
        }

        @Override
        public void release(List<Delivery> unstarted) {
            // There is nowhere to hand them back to.
        }

        @Override
        public void close() {
            queue.close();
            unsubscribe.run();
        }
    }
}
