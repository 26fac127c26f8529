package dev.waybill.internal.plan;

import dev.waybill.internal.content.CloudEventWriter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How one pattern is sent.
 *
 * @param transport null only if no injected client sends the pattern
 * @param timeout null for events, and for requests that no injected client sends
 * @param exchange null for the transport's own
 * @param cloudEvents null unless its events are sent as CloudEvents
 */
public record ClientPlan(
        String pattern,
        @Nullable TransportPlan transport,
        @Nullable Duration timeout,
        Duration publishTimeout,
        int maxInFlight,
        long maxBuffered,
        boolean requireConsumer,
        @Nullable QueuePlan outbox,
        @Nullable String exchange,
        String routingKey,
        @Nullable CloudEventWriter cloudEvents) {}
