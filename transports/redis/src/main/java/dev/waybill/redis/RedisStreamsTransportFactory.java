package dev.waybill.redis;

import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Feature;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportFactory;
import dev.waybill.spi.TransportSettings;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The transport of type {@code redis-streams}, which {@code redis://} and {@code rediss://} URLs select. */
public final class RedisStreamsTransportFactory implements TransportFactory {
    @Override
    public String type() {
        return "redis-streams";
    }

    @Override
    public List<String> urlPrefixes() {
        return List.of("redis://", "rediss://");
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
        StorageCheck storage =
                new StorageCheck(settings.flag("require-persistence", true), settings.flag("allow-eviction", false));
        Optional<RedisSettings> checked = RedisSettings.read(settings);
        return () -> new StreamsTransport(new RedisClient(checked.orElseThrow()), storage);
    }
}
