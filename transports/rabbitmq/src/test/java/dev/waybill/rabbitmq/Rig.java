package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.Reasons;
import dev.waybill.Settlement;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.MonitoredTransport;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.stub.LossListener;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One test's transports, applications and names, on a broker that all such tests share. */
final class Rig implements BeforeEachCallback, AfterEachCallback {
    static final Duration PATIENCE = Duration.ofSeconds(60);
    static final Duration RETRY_DELAY = Duration.ofMillis(50);
    static final Settlement.Dead DEAD = new Settlement.Dead(Reasons.PERMANENT_FAILURE, "no account");

    static final ReturnCount RETURNS = ReturnCount.of(new Rig().queue(), new BrokerVersion(3, 10));

    final String group = "g" + UUID.randomUUID().toString().substring(0, 8);
    final String exchange = group + "-exchange";
    final String pattern = group + "-orders.created";
    final String work = group + "." + pattern;
    final String dead = work + ".dead";
    final CompletableFuture<Throwable> lost = new CompletableFuture<>();

    /** Those that the transports have opened, in order: for each, the consuming one and then the publishing one. */
    final List<FaultySocket> sockets = new ArrayList<>();

    RabbitServer server;
    Bare bare;

    private final List<AutoCloseable> opened = new ArrayList<>();

    static ConditionFactory eventually() {
        return await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(PATIENCE);
    }

    static List<Delivery> read(Source source, int count) {
        List<Delivery> read = new ArrayList<>();
        eventually().until(() -> {
            read.addAll(source.read(count - read.size(), Duration.ofMillis(200)));
            return read.size() == count;
        });
        return read;
    }

    static void settle(Source source, List<Delivery> deliveries, Settlement settlement) {
        assertThat(source.settle(deliveries.stream()
                        .map(each -> new Settled(each, settlement))
                        .toList()))
                .isEmpty();
    }

    /** Reads and acknowledges until nothing is due. */
    static List<Delivery> drain(Source source, int max) {
        List<Delivery> drained = new ArrayList<>();
        for (List<Delivery> read = source.read(max, Duration.ZERO);
                !read.isEmpty();
                read = source.read(max, Duration.ZERO)) {
            drained.addAll(read);
            settle(source, read, Settlement.ACK);
        }
        return drained;
    }

    /** The message, with some of its methods replaced. */
    static Outgoing overriding(Outgoing message, Map<String, Callable<Object>> methods) {
        return (Outgoing) Proxy.newProxyInstance(
                Rig.class.getClassLoader(),
                new Class<?>[] {Outgoing.class},
                (proxy, method, arguments) -> methods.containsKey(method.getName())
                        ? methods.get(method.getName()).call()
                        : method.invoke(message, arguments));
    }

    static List<String> texts(List<Delivery> deliveries) {
        return deliveries.stream().map(each -> new String(each.body(), UTF_8)).toList();
    }

    static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(Integer::toString).toList();
    }

    static QueueSpec.Limits limits(int prefetch, long maxBuffered) {
        return new QueueSpec.Limits(prefetch, maxBuffered, Duration.ofSeconds(30), 5, null, null);
    }

    QueueSpec queue() {
        return queue(limits(100, 64 << 20));
    }

    QueueSpec queue(QueueSpec.Limits limits) {
        return new QueueSpec(group, List.of(pattern), false, null, true, limits, List.of(RETRY_DELAY));
    }

    QueueSpec retryingAfter(Duration delay) {
        return new QueueSpec(group, List.of(pattern), false, null, true, limits(100, 64 << 20), List.of(delay));
    }

    /** Gives this test's queues whose names end so a policy. */
    void setPolicy(String suffix, String definition) {
        server.ctl("set_policy", "--apply-to", "queues", group, "^" + group + ".*" + suffix + "$", definition);
    }

    /** The names of this test's queues. */
    List<String> queues() {
        return server.ctl("list_queues", "name")
                .lines()
                .filter(name -> name.startsWith(group))
                .toList();
    }

    QueueSpec requestQueue() {
        return new QueueSpec(group, List.of(pattern), true, null, true, limits(100, 64 << 20), List.of());
    }

    Transport open(QueueSpec... queues) {
        Transport transport = open(new Settings(server.url()));
        List.of(queues).forEach(transport::declare);
        return transport;
    }

    Supplier<Transport> configure(Settings settings) {
        return new RabbitTransportFactory().configure(settings.with("exchange", exchange));
    }

    Transport open(Settings settings) {
        return open(configure(settings));
    }

    Transport open(Supplier<Transport> connector) {
        Transport transport = connector.get();
        opened.add(() -> transport.close(Duration.ZERO));
        transport.open(new LossListener(lost));
        return transport;
    }

    /** A transport on {@link #sockets}. */
    MonitoredTransport openFaulty(Settings settings) {
        RabbitTransportFactory factory = new RabbitTransportFactory(this::newSocket);
        return (MonitoredTransport) open(factory.configure(settings.with("exchange", exchange)));
    }

    /** A connection of its own on one of {@link #sockets}, with no heartbeat to disturb a count of writes. */
    AmqpConnection connect() {
        Login guest = new Login("guest", "guest", null, null);
        RabbitSettings settings = new RabbitSettings(
                "test", BrokerUrl.parse(server.url()), () -> guest, exchange, "topic", 600, PATIENCE, this::newSocket);
        Connector connector = new Connector(settings, new BackgroundTasks(Thread::new), new AtomicReference<>());
        opened.add(connector::closeSockets);
        return connector.connect("test");
    }

    LockQueues locks() throws IOException {
        AmqpConnection connection = connect();
        BackgroundTasks tasks = new BackgroundTasks(Thread::new);
        opened.add(tasks::shutdown);
        return new LockQueues(connection, new ConfirmedPublisher(connection), tasks);
    }

    private FaultySocket newSocket() {
        FaultySocket socket = new FaultySocket();
        sockets.add(socket);
        return socket;
    }

    Source source(QueueSpec queue) {
        return open(queue).source(queue);
    }

    Application.Builder application(Class<?>... beans) {
        return Application.of(beans)
                .config("waybill.transport.url", server.url())
                .config("waybill.transport.exchange", exchange)
                .config("waybill.group", group)
                .config("waybill.consume", "*")
                .config("waybill.queue.prefetch", 100)
                .config("waybill.queue.max-attempts", 2)
                .config("waybill.queue.retry-delay", "50ms");
    }

    Application start(Application.Builder builder) {
        Application application = builder.start();
        opened.add(application);
        return application;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        server = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(RabbitServer.class, type -> RabbitServer.started(), RabbitServer.class);
        bare = new Bare(server.port());
        opened.add(bare);
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        for (AutoCloseable each : opened) {
            each.close();
        }
    }
}
