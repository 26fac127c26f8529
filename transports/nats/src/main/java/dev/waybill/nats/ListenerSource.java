package dev.waybill.nats;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.SortedBatch;
import dev.waybill.spi.Source;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Hears a stream through a consumer of its own, which the server deletes once nobody pulls from it. */
final class ListenerSource implements Source {
    private static final Duration LONGEST_PULL = Duration.ofMillis(250);

    private final NatsClient client;
    private final String stream;
    private final String consumer;
    private final PullConsumer events;
    private final boolean adopted;
    private final AtomicBoolean closed = new AtomicBoolean();

    ListenerSource(NatsClient client, Topology topology, QueueSpec queue) {
        this.client = client;
        stream = Names.of(queue).events();
        consumer = topology.declareListener(queue);
        events = new PullConsumer(client, stream, consumer, queue.limits().maxBuffered());
        adopted = queue.address() != null;
        client.pullBudget().join();
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        return events.pull(
                max,
                Collections.min(List.of(wait, LONGEST_PULL)),
                message -> new JetStreamDelivery(message, message.getSubject(), 1, adopted, false));
    }

    @Override
    public List<Delivery> stopIntake() {
        return List.of();
    }

    /** A lost acknowledgement only repeats its event. */
    @Override
    public List<Delivery> settle(List<Settled> batch) {
        for (JetStreamDelivery event :
                SortedBatch.of(batch, JetStreamDelivery.class).acks()) {
            client.publish(event.message.getReplyTo(), null, null, new byte[0]);
        }
        return List.of();
    }

    @Override
    public void release(List<Delivery> unstarted) {
        throw new TransportUnsupportedException("A listener cannot take events back");
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        client.pullBudget().leave();
        events.close();
        try {
            var unused = client.ask(client.api() + "CONSUMER.DELETE." + stream + "." + consumer, "")
                    .get(ServerCalls.RETRY_AFTER.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (MessagingException | CancellationException | ExecutionException | TimeoutException ignored) {
            // The server deletes it by itself.
        }
    }
}
