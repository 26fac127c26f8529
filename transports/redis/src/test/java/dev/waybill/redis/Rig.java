package dev.waybill.redis;

import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Transport;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.RedisServer;
import dev.waybill.tck.stub.LossListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;

/** One test's servers, applications and transports, which it closes afterwards. */
final class Rig implements AfterEachCallback {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final String GROUP = "billing";
    static final String STREAM = "waybill:{orders.created}";

    final List<Thread> threads = new CopyOnWriteArrayList<>();
    final CompletableFuture<Throwable> lost = new CompletableFuture<>();
    private final List<AutoCloseable> opened = new ArrayList<>();

    static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE);
    }

    static QueueSpec queue(String group, Duration lease, long maxBuffered) {
        QueueSpec.Limits limits = new QueueSpec.Limits(1000, maxBuffered, lease, 5, null, null);
        return new QueueSpec(group, List.of(Orders.CREATED), false, null, true, limits, List.of());
    }

    static QueueSpec requestQueue(long maxBuffered) {
        QueueSpec.Limits limits = new QueueSpec.Limits(10, maxBuffered, PATIENCE, 1, null, null);
        return new QueueSpec(GROUP, List.of(Orders.GET), true, null, true, limits, List.of());
    }

    <T extends AutoCloseable> T own(T resource) {
        opened.add(resource);
        return resource;
    }

    RedisServer server(String... configLines) {
        return own(RedisServer.started(configLines));
    }

    Jedis client(RedisServer server) {
        return own(new Jedis(Loopback.HOST, server.port(), 30_000));
    }

    /** An application that serves and sends orders. Further keys, under {@code waybill.}, alternate with values. */
    Shop shop(String url, Object... config) {
        return shop(builder -> {}, url, config);
    }

    Shop shop(Consumer<Application.Builder> changes, String url, Object... config) {
        Orders.Seen seen = new Orders.Seen();
        Application.Builder builder = Application.of(Orders.class, Orders.Handler.class)
                .instance(Orders.Seen.class, seen)
                .config("waybill.transport.url", url)
                .config("waybill.group", GROUP)
                .config("waybill.consume", "*")
                .config("waybill.client.timeout", PATIENCE)
                .config("waybill.queue.retry-delay", "50ms");
        for (int i = 0; i < config.length; i += 2) {
            builder.config("waybill." + config[i], config[i + 1]);
        }
        changes.accept(builder);
        return new Shop(own(builder.start()), seen);
    }

    Transport transport(int port) {
        return open(
                new StreamsTransport(new RedisClient(settings(port, Thread::new)), new StorageCheck(true, false)),
                new LossListener(lost));
    }

    /** For an anonymous user. The threads that the factory makes are added to {@link #threads}. */
    RedisSettings settings(int port, ThreadFactory factory) {
        RedisSettings.Login nobody = new RedisSettings.Login("", "");
        ThreadFactory recording = task -> {
            Thread thread = factory.newThread(task);
            threads.add(thread);
            return thread;
        };
        List<HostAndPort> hosts = List.of(new HostAndPort(Loopback.HOST, port));
        return new RedisSettings(
                hosts, 0, null, () -> new RedisSettings.Secrets(nobody, nobody, null), 5000, 5000, recording);
    }

    Transport open(Transport transport, Transport.Listener listener) {
        own(() -> transport.close(Duration.ZERO));
        transport.open(listener);
        return transport;
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        Collections.reverse(opened);
        for (AutoCloseable each : opened) {
            each.close();
        }
    }
}
