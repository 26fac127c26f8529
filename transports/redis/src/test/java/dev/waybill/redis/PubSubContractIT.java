package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.tck.BrokerContract;
import dev.waybill.tck.BrokerFixture;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import redis.clients.jedis.Jedis;

class PubSubContractIT extends BrokerContract {
    @Override
    protected BrokerFixture startBroker() {
        return new RedisFixture(new RedisPubSubTransportFactory()) {
            @Override
            public boolean replicasCompete() {
                return false;
            }

            @Override
            public void publish(String pattern, Map<String, String> headers, byte[] body) {
                ByteArrayOutputStream message = new ByteArrayOutputStream();
                if (!headers.isEmpty()) {
                    StringBuilder block = new StringBuilder("WAYBILL/1\n");
                    headers.forEach((name, value) -> block.append(name + ":" + value + "\n"));
                    message.writeBytes((block + "\n").getBytes(UTF_8));
                }
                message.writeBytes(body);
                try (Jedis client = client()) {
                    client.publish(pattern.getBytes(UTF_8), message.toByteArray());
                }
            }
        };
    }
}
