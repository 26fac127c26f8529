package dev.waybill.nats;

import dev.waybill.spi.Capabilities;
import dev.waybill.spi.CloudEventsBinding;
import dev.waybill.spi.Feature;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportFactory;
import dev.waybill.spi.TransportSettings;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** The transport of type {@code nats-core}: queue groups and requests, with nothing stored and nothing redelivered. */
public final class NatsCoreTransportFactory implements TransportFactory {
    @Override
    public String type() {
        return "nats-core";
    }

    @Override
    public List<String> urlPrefixes() {
        return List.of();
    }

    @Override
    public Capabilities capabilities() {
        return new Capabilities(false, false, true);
    }

    @Override
    public CloudEventsBinding cloudEventsBinding() {
        return CloudEventsBinding.NATS;
    }

    @Override
    public Set<Feature> features() {
        return Set.of(Feature.BROADCAST);
    }

    @Override
    public Supplier<Transport> configure(TransportSettings settings) {
        Supplier<NatsClient> links = NatsSettings.links(settings, null);
        return () -> new CoreTransport(links.get());
    }
}
