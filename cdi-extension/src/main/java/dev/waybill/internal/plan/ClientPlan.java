package dev.waybill.internal.plan;

import dev.waybill.internal.content.CloudEventWriter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How one pattern is sent.
 *
 * @param topic null if the pattern travels by itself
 * @param transport null only if no injected client sends the pattern
 * @param timeout null for events, and for requests that no injected client sends
 * @param exchange null for the transport's own
 * @param ownRoutingKey null for the topic or pattern
 *
 * @param cloudEvents null unless its events are sent as CloudEvents
 */
public record ClientPlan(
        String pattern,
        @Nullable String topic,
        @Nullable TransportPlan transport,
        @Nullable Duration timeout,
        Duration publishTimeout,
        int maxInFlight,
        long maxBuffered,
        boolean requireConsumer,
        @Nullable QueuePlan outbox,
        @Nullable String exchange,
        @Nullable String ownRoutingKey,
        @Nullable CloudEventWriter cloudEvents) {
    /** Its topic, or without one its pattern. */
    public String destination() {
        return topic == null ? pattern : topic;
    }

    public String routingKey() {
        return ownRoutingKey == null ? destination() : ownRoutingKey;
    }

    /** The same settings for another name. */
    public ClientPlan renamed(String otherPattern, @Nullable String otherTopic) {
        return new ClientPlan(
                otherPattern,
                otherTopic,
                transport,
                timeout,
                publishTimeout,
                maxInFlight,
                maxBuffered,
                requireConsumer,
                outbox,
                exchange,
                ownRoutingKey,
                cloudEvents);
    }
}
