package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.tck.BrokerContract;
import dev.waybill.tck.BrokerFixture;
import java.util.IdentityHashMap;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.XAddParams;

class StreamsContractIT extends BrokerContract {
    @Override
    protected BrokerFixture startBroker() {
        return new RedisFixture(new RedisStreamsTransportFactory()) {
            @Override
            public void publish(String pattern, Map<String, String> headers, byte[] body) {
                IdentityHashMap<byte[], byte[]> fields = new IdentityHashMap<>();
                headers.forEach((name, value) -> fields.put(name.getBytes(UTF_8), value.getBytes(UTF_8)));
                fields.put("body".getBytes(UTF_8), body);
                try (Jedis client = client()) {
                    client.xadd(("waybill:{" + pattern + "}").getBytes(UTF_8), XAddParams.xAddParams(), fields);
                }
            }
        };
    }
}
