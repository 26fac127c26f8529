package dev.waybill.tck;

import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Feature;
import dev.waybill.spi.TransportFactory;
import java.util.Map;
import java.util.Set;

/** A running broker, as {@link TransportContract} needs it. One serves a whole run, and one thread calls it. */
public interface BrokerFixture extends AutoCloseable {
    /** What {@link TransportFactory#capabilities()} says. For each one that is false, the suite tests the refusal. */
    Capabilities capabilities();

    /** What {@link TransportFactory#features()} says. For each one that is missing, the suite tests the refusal. */
    default Set<Feature> features() {
        return Set.of();
    }

    /**
     * Whether an event goes to one replica of a group. False, which only a transport without redelivery may answer, means
     * that it goes to all.
     */
    default boolean replicasCompete() {
        return true;
    }

    /**
     * Whether requests come through a plain subscription, and so cannot wait at the broker. The suite then also checks that
     * one past {@code max-buffered} is answered with {@code overloaded} at once.
     */
    default boolean subscribesToRequests() {
        return false;
    }

    /** The {@code waybill.transport.*} keys that connect an application to this broker, the same after a restart. */
    Map<String, String> config();

    /**
     * The largest body that {@link #publish} can send with no headers, in bytes. Set the broker's limit to between 1 and
     * 16 MiB; if it has none, answer with a size in that range.
     */
    int maxBodySize();

    /**
     * Publishes an event as a plain client would, with these headers and no others, and returns when the broker has it.
     * Names are those of {@link dev.waybill.spi.Wire} or a user's; put each where the broker's clients put it.
     */
    void publish(String pattern, Map<String, String> headers, byte[] body);

    /**
     * Deletes a group's queue for an event pattern, if it exists, even under a live consumer. A group that is declared
     * later must find none of its events, so where groups share a stream, delete the stream. The suite also calls this
     * after each test. Called only if the transport has redelivery.
     */
    void deleteQueue(String group, String pattern);

    /**
     * Ends the broker without warning its clients. Queues declared a moment ago must survive, so if the broker stores
     * declarations lazily, make it store them first.
     */
    void kill();

    /** Starts the killed broker on the storage it had, and returns when it is ready. */
    void restart();

    /** Starts the killed broker with empty storage, and returns when it is ready. */
    void restartEmpty();

    /** Ends the broker and removes what it stored. */
    @Override
    void close();
}
