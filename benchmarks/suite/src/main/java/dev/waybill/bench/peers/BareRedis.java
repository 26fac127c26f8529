package dev.waybill.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.bench.measure.Backlog;
import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Setup;
import dev.waybill.tck.broker.Loopback;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.params.XReadGroupParams;

/** Jedis alone: read 500, acknowledge them in one call, decode nothing. */
public final class BareRedis {
    static final String STREAM = "waybill:{" + Setup.EVENT + "}";
    static final int BATCH = 500;

    private BareRedis() {}

    @SuppressWarnings({"unchecked", "deprecation"}) // The raw replies are the quickest to read.
    public static void main(String[] arguments) {
        Backlog backlog = new Backlog();
        byte[] stream = STREAM.getBytes(UTF_8);
        byte[] group = Setup.GROUP.getBytes(UTF_8);
        byte[] body = "body".getBytes(UTF_8);
        XReadGroupParams read = XReadGroupParams.xReadGroupParams().count(BATCH);
        var config =
                DefaultJedisClientConfig.builder().protocol(RedisProtocol.RESP2).build();
        try (Jedis redis = new Jedis(Loopback.HOST, Setup.port(), config)) {
            for (int done = 0; done < Setup.count(); ) {
                List<Object> streams = redis.xreadGroup(group, group, read, Map.entry(stream, ">".getBytes(UTF_8)));
                List<List<Object>> entries = (List<List<Object>>) ((List<Object>) streams.get(0)).get(1);
                byte[][] ids = new byte[entries.size()][];
                for (int i = 0; i < ids.length; i++) {
                    ids[i] = (byte[]) entries.get(i).get(0);
                    List<byte[]> fields = (List<byte[]>) entries.get(i).get(1);
                    for (int field = 0; field < fields.size(); field += 2) {
                        if (Arrays.equals(fields.get(field), body)) {
                            backlog.handled(Order.seqOf(fields.get(field + 1)));
                        }
                    }
                }
                redis.xack(stream, group, ids);
                done += ids.length;
            }
        }
    }
}
