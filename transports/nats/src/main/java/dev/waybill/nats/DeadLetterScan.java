package dev.waybill.nats;

import dev.waybill.TransportUnavailableException;
import io.nats.client.Message;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.DeliverPolicy;
import java.time.Duration;
import java.util.List;

/** One pass over a dead stream, through a temporary consumer that removes nothing. */
final class DeadLetterScan implements AutoCloseable {
    /** When the server removes the consumer of a process that died. */
    private static final Duration ABANDONED = Duration.ofMinutes(5);

    private final NatsClient client;
    private final String stream;
    private final String consumer;
    private final PullConsumer pullConsumer;
    private long delivered;

    DeadLetterScan(NatsClient client, Topology topology, String stream, long from, long maxBytes) {
        this.client = client;
        this.stream = stream;
        ConsumerConfiguration temporary = ConsumerConfiguration.builder()
                .ackPolicy(AckPolicy.None)
                .deliverPolicy(DeliverPolicy.ByStartSequence)
                .startSequence(from)
                .inactiveThreshold(ABANDONED)
                .memStorage(true)
                .build();
        consumer = ServerCalls.call("read " + stream, () -> topology.api().addOrUpdateConsumer(stream, temporary))
                .getName();
        pullConsumer = new PullConsumer(client, stream, consumer, maxBytes);
        client.pullBudget().join();
    }

    /** The next letters, or none at the end. */
    List<DeadEntry> next(int max) {
        return pullConsumer.pull(max, Duration.ZERO, this::letter);
    }

    @Override
    public void close() {
        client.pullBudget().leave();
        pullConsumer.close();
        var unused = client.ask(client.api() + "CONSUMER.DELETE." + stream + "." + consumer, "");
    }

    /** Nothing is delivered twice here, so a scan that went on after a gap would remove letters that it never saw. */
    private DeadEntry letter(Message message) {
        if (message.metaData().consumerSequence() != ++delivered) {
            throw new TransportUnavailableException("A part of " + stream + " was lost on its way; try again");
        }
        return DeadEntry.of(message.metaData().streamSequence(), message.getHeaders(), message.getData());
    }
}
