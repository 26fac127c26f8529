package dev.waybill.nats;

import dev.waybill.spi.Capabilities;
import dev.waybill.spi.CloudEventsBinding;
import dev.waybill.spi.Feature;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportFactory;
import dev.waybill.spi.TransportSettings;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** The transport of type {@code nats-jetstream}, which {@code nats://} and {@code tls://} URLs select. */
public final class JetStreamTransportFactory implements TransportFactory {
    private static final int MAX_REPLICAS = 5;

    @Override
    public String type() {
        return "nats-jetstream";
    }

    @Override
    public List<String> urlPrefixes() {
        return List.of("nats://", "tls://");
    }

    @Override
    public Capabilities capabilities() {
        return new Capabilities(true, true, true);
    }

    @Override
    public CloudEventsBinding cloudEventsBinding() {
        return CloudEventsBinding.NATS;
    }

    @Override
    public Set<Feature> features() {
        return EnumSet.allOf(Feature.class);
    }

    @Override
    public Supplier<Transport> configure(TransportSettings settings) {
        int replicas = settings.count("replicas", 1);
        if (replicas > MAX_REPLICAS) {
            settings.reject("replicas", "must be " + MAX_REPLICAS + " at most");
        }
        boolean requiresPersistence = settings.flag("require-persistence", true);
        long streamBytes =
                settings.text("stream-size-mib").isPresent() ? (long) settings.count("stream-size-mib", 0) << 20 : 0;
        String domain = settings.text("domain").orElse(null);
        if (domain != null && !domain.matches("[!-~&&[^.*>]]+")) {
            settings.reject("domain", "must be one word, with no dot, space or wildcard");
        }
        Supplier<NatsClient> links = NatsSettings.links(settings, domain);
        return () -> new JetStreamTransport(links.get(), replicas, streamBytes, requiresPersistence);
    }
}
