package dev.waybill.bench.peers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.bench.measure.Backlog;
import dev.waybill.bench.measure.Json;
import dev.waybill.bench.measure.Rehearsal;
import dev.waybill.bench.measure.Setup;
import dev.waybill.tck.broker.Loopback;
import java.util.List;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.ReadOffset;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamOffset;
import org.springframework.data.redis.connection.stream.StreamReadOptions;
import org.springframework.data.redis.core.StreamOperations;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer.StreamMessageListenerContainerOptions;

/** Spring Data Redis on Lettuce: as it comes, {@code tuned} with an ack for each message, or {@code batched} by hand. */
public final class SpringRedis {
    private static final int TUNED_CONSUMERS = 16;
    private static final StreamOffset<String> NEW = StreamOffset.create(BareRedis.STREAM, ReadOffset.lastConsumed());

    private SpringRedis() {}

    @SuppressWarnings("unchecked") // Spring's varargs.
    public static void main(String[] arguments) throws InterruptedException {
        LettuceConnectionFactory connections = new LettuceConnectionFactory(Loopback.HOST, Setup.port());
        connections.start();
        StreamOperations<String, String, String> streams = new StringRedisTemplate(connections).opsForStream();
        Rehearsal.decoding();
        Backlog backlog = new Backlog();
        if (Setup.is("batched")) {
            for (int done = 0; done < Setup.count(); ) {
                List<MapRecord<String, String, String>> records = requireNonNull(streams.read(
                        Consumer.from(Setup.GROUP, "spring"),
                        StreamReadOptions.empty().count(BareRedis.BATCH),
                        NEW));
                records.forEach(record -> handle(record, backlog));
                streams.acknowledge(
                        BareRedis.STREAM,
                        Setup.GROUP,
                        records.stream().map(MapRecord::getId).toArray(RecordId[]::new));
                done += records.size();
            }
            return;
        }
        // As it comes it has no batch size, and would read the whole backlog into memory.
        var options = StreamMessageListenerContainerOptions.builder().batchSize(BareRedis.BATCH);
        if (Setup.virtualThreads()) {
            options.executor(new VirtualThreadTaskExecutor());
        }
        var container = StreamMessageListenerContainer.create(connections, options.build());
        for (int consumer = 0; consumer < (Setup.is("tuned") ? TUNED_CONSUMERS : 1); consumer++) {
            container.receive(Consumer.from(Setup.GROUP, "spring-" + consumer), NEW, record -> {
                handle(record, backlog);
                streams.acknowledge(Setup.GROUP, record);
            });
        }
        container.start();
        Thread.currentThread().join();
    }

    private static void handle(MapRecord<String, String, String> record, Backlog backlog) {
        backlog.handled(Json.read(requireNonNull(record.getValue().get("body")).getBytes(UTF_8))
                .seq());
    }
}
