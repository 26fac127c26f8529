package dev.waybill.internal.plan;

import dev.waybill.spi.Capabilities;
import dev.waybill.spi.CloudEventsBinding;
import dev.waybill.spi.Feature;
import dev.waybill.spi.Transport;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;

/** A configured transport. */
public record TransportPlan(
        String name,
        String type,
        Capabilities capabilities,
        Set<Feature> features,
        boolean requiresPrefetch,
        boolean database,
        boolean hasExchanges,
        CloudEventsBinding cloudEventsBinding,
        Supplier<Transport> connector,
        Duration connectTimeout,
        boolean required,
        boolean readiness) {

    public static final String DEFAULT = "default";

    public boolean has(Feature feature) {
        return features.contains(feature);
    }

    @Override
    public String toString() {
        return "transport '" + name + "' (" + type + ")";
    }
}
