package dev.waybill.spi;

import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Supplier;

/** One type of transport, found through {@link ServiceLoader} or as a CDI bean. A bean wins over a service. */
public interface TransportFactory {
    /** The value of {@code waybill.transport.type} that selects this factory. */
    String type();

    /** The lower-case URL prefixes, such as {@code amqp://}, that select it when no type is set. */
    List<String> urlPrefixes();

    /** What transports of this type can do. */
    Capabilities capabilities();

    /** What they offer beyond that. */
    default Set<Feature> features() {
        return Set.of();
    }

    /** Whether it has a {@link TransactionalStore}, and so can carry an outbox and an inbox. */
    default boolean isDatabase() {
        return false;
    }

    /** Whether active queues must state their {@code prefetch}. */
    default boolean requiresPrefetch() {
        return false;
    }

    /** Whether it heeds {@link Outgoing#exchange()} and {@link Outgoing#routingKey()}. */
    default boolean hasExchanges() {
        return false;
    }

    /** How its headers carry the attributes of a CloudEvent. */
    default CloudEventsBinding cloudEventsBinding() {
        return CloudEventsBinding.PLAIN;
    }

    /**
     * Reads and checks the settings at deployment, with no I/O to the broker. It asks for every key that it knows, since
     * a key that nobody asked for is reported as unknown, and reports mistakes through the settings without throwing.
     *
     * @return the maker of a new, unopened transport for each connection attempt; unused if a mistake was reported
     */
    Supplier<Transport> configure(TransportSettings settings);
}
