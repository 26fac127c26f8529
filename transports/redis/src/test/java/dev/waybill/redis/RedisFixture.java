package dev.waybill.redis;

import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Feature;
import dev.waybill.spi.TransportFactory;
import dev.waybill.tck.ServerFixture;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.RedisServer;
import java.util.Map;
import java.util.Set;
import redis.clients.jedis.Jedis;

/** A private Redis for the contract suite. */
abstract class RedisFixture extends ServerFixture<RedisServer> {
    private final TransportFactory factory;

    RedisFixture(TransportFactory factory) {
        super(RedisServer.started());
        this.factory = factory;
    }

    final Jedis client() {
        return new Jedis(Loopback.HOST, server.port(), 30_000);
    }

    @Override
    public boolean subscribesToRequests() {
        return true;
    }

    @Override
    public Capabilities capabilities() {
        return factory.capabilities();
    }

    @Override
    public Set<Feature> features() {
        return factory.features();
    }

    @Override
    public Map<String, String> config() {
        return Map.of("waybill.transport.url", server.url(), "waybill.transport.type", factory.type());
    }

    @Override
    public int maxBodySize() {
        return 4 << 20;
    }

    @Override
    public void deleteQueue(String group, String pattern) {
        try (Jedis client = client()) {
            client.del(QueueKeys.stream(pattern));
            client.keys(QueueKeys.stream(pattern) + ":*:" + group).forEach(client::del);
        }
    }
}
