package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.MessagingException;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.NatsServer;
import io.nats.client.api.StreamInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The servers and applications of one test, closed in reverse when it ends. */
final class Rig implements AfterEachCallback {
    static final Duration PATIENCE = Duration.ofSeconds(60);

    final Shop.Seen seen = new Shop.Seen();
    private final List<AutoCloseable> owned = new ArrayList<>();

    static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE);
    }

    <T extends AutoCloseable> T own(T resource) {
        owned.add(0, resource);
        return resource;
    }

    NatsServer server(String... config) {
        return own(NatsServer.started(config));
    }

    /** Three running nodes. */
    List<NatsServer> cluster() {
        List<NatsServer> nodes = NatsServer.cluster(3);
        nodes.forEach(this::own);
        NatsServer.startCluster(nodes);
        return nodes;
    }

    /** The whole shop, with its client. */
    Application.Builder shop(String url) {
        return client(url)
                .beans(Shop.Handlers.class)
                .instance(Shop.Seen.class, seen)
                .config("waybill.group", "shop")
                .config("waybill.consume", "*")
                .config("waybill.queue.retry-delay", "50ms")
                .config("waybill.queue.max-attempts", 2);
    }

    Application.Builder client(String url) {
        return Application.of(Shop.class)
                .config("waybill.transport.url", url)
                .config("waybill.client.timeout", PATIENCE);
    }

    Application start(Application.Builder builder) {
        return own(builder.start());
    }

    /** Sends until one arrives, as an application would while its broker recovers. */
    void awaitFlow(Shop shop, String text) {
        eventually().ignoreExceptionsInstanceOf(MessagingException.class).until(() -> {
            shop.created(text);
            return seen.calls.contains("orders.created " + text + " #1");
        });
    }

    void awaitEmptyStreams(NatsServer server) {
        eventually()
                .untilAsserted(() -> assertThat(Bare.<List<StreamInfo>>on(
                                server, nats -> nats.jetStreamManagement().getStreams()))
                        .allMatch(stream -> stream.getStreamState().getMsgCount() == 0));
    }

    void awaitCalls(String... calls) {
        eventually().untilAsserted(() -> assertThat(seen.calls).containsExactly(calls));
    }

    @Override
    public void afterEach(ExtensionContext test) throws Exception {
        seen.gate.countDown();
        for (AutoCloseable resource : owned) {
            resource.close();
        }
    }
}
