package dev.waybill.nats;

import dev.waybill.TransportUnavailableException;
import io.nats.client.Message;
import io.nats.client.api.AckPolicy;
import io.nats.client.api.ConsumerConfiguration;
import io.nats.client.api.DeliverPolicy;
import java.time.Duration;
import java.util.List;

/** One pass over a dead stream, through a temporary consumer that removes nothing. */
final class DeadScan implements AutoCloseable {
    /** When the server removes the consumer of a process that died. */
    private static final Duration ABANDONED = Duration.ofMinutes(5);

    private final Link link;
    private final String stream;
    private final String consumer;
    private final Puller puller;
    private long delivered;

    DeadScan(Link link, Topology topology, String stream, long from, long maxBytes) {
        this.link = link;
        this.stream = stream;
        ConsumerConfiguration temporary = ConsumerConfiguration.builder()
                .ackPolicy(AckPolicy.None)
                .deliverPolicy(DeliverPolicy.ByStartSequence)
                .startSequence(from)
                .inactiveThreshold(ABANDONED)
                .memStorage(true)
                .build();
        consumer = Calls.call("read " + stream, () -> topology.api().addOrUpdateConsumer(stream, temporary))
                .getName();
        puller = new Puller(link, stream, consumer, maxBytes);
    }

    /** The next letters, or none at the end. */
    List<Letter> next(int max) {
        return puller.pull(max, Duration.ZERO, this::letter);
    }

    @Override
    public void close() {
        puller.close();
        var unused = link.ask("$JS.API.CONSUMER.DELETE." + stream + "." + consumer, "");
    }

    /** Nothing is delivered twice here, so a sweep that went on after a gap would remove letters that it never saw. */
    private Letter letter(Message message) {
        if (message.metaData().consumerSequence() != ++delivered) {
            throw new TransportUnavailableException("A part of " + stream + " was lost on its way; try again");
        }
        return Letter.of(message.metaData().streamSequence(), message.getHeaders(), message.getData());
    }
}
