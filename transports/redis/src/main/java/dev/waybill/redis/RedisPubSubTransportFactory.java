package dev.waybill.redis;

import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Feature;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportFactory;
import dev.waybill.spi.TransportSettings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The transport of type {@code redis-pubsub}, which keeps nothing and so is never chosen by a URL alone. */
public final class RedisPubSubTransportFactory implements TransportFactory {
    @Override
    public String type() {
        return "redis-pubsub";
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
    public Set<Feature> features() {
        return Set.of(Feature.BROADCAST);
    }

    @Override
    public Supplier<Transport> configure(TransportSettings settings) {
        Optional<RedisSettings> checked = RedisSettings.read(settings);
        return () -> new PubSubTransport(new RedisClient(checked.orElseThrow()));
    }
}
