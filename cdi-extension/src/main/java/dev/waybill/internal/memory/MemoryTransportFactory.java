package dev.waybill.internal.memory;

import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Feature;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportFactory;
import dev.waybill.spi.TransportSettings;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** {@code memory:} is a broker of the application's own; {@code memory:<name>} is shared by all that give the name. */
public final class MemoryTransportFactory implements TransportFactory {
    private static final String PREFIX = "memory:";

    private final Timekeeper time;

    public MemoryTransportFactory(Timekeeper time) {
        this.time = time;
    }

    @Override
    public String type() {
        return "memory";
    }

    @Override
    public List<String> urlPrefixes() {
        return List.of(PREFIX);
    }

    @Override
    public Capabilities capabilities() {
        return new Capabilities(true, true, true);
    }

    @Override
    public Set<Feature> features() {
        return EnumSet.allOf(Feature.class);
    }

    @Override
    public Supplier<Transport> configure(TransportSettings settings) {
        String url = settings.url();
        if (!url.regionMatches(true, 0, PREFIX, 0, PREFIX.length())) {
            settings.reject("url", "does not suit the type 'memory'; use memory: as the URL, or remove the type");
            return () -> new MemoryBroker().connection(time);
        }
        String name = url.substring(PREFIX.length());
        MemoryBroker broker = name.isEmpty() ? new MemoryBroker() : MemoryBroker.named(name);
        return () -> broker.connection(time);
    }
}
