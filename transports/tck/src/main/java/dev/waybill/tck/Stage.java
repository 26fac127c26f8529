package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Feature;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.TcpProxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * One test's use of the broker. Patterns are constants and so are shared between tests; what keeps tests apart is that
 * group names never repeat, and that every event queue is deleted when its test ends.
 */
final class Stage {
    private final BrokerFixture broker;
    private final String suffix = UUID.randomUUID().toString().substring(0, 8);
    private final LogCapture log = new LogCapture();
    private final List<Gate> gates = new ArrayList<>();
    private final List<Application> applications = new CopyOnWriteArrayList<>();
    private final List<Service> services = new ArrayList<>();
    private final List<RemoteReplica> remotes = new ArrayList<>();
    private final List<TcpProxy> proxies = new ArrayList<>();
    private boolean killed;

    Stage(BrokerFixture broker) {
        this.broker = broker;
    }

    Capabilities capabilities() {
        return broker.capabilities();
    }

    boolean has(Feature feature) {
        return broker.features().contains(feature);
    }

    boolean replicasCompete() {
        return broker.replicasCompete();
    }

    boolean subscribesToRequests() {
        return broker.subscribesToRequests();
    }

    int maxBodySize() {
        return broker.maxBodySize();
    }

    LogCapture log() {
        return log;
    }

    /** A group with these handlers. Services of one name are releases of the same group. */
    Service service(String name, Class<?>... beans) {
        Service service = new Service(this, name + "-" + suffix, beans);
        services.add(service);
        return service;
    }

    /** The client of a new application that consumes nothing. */
    <T> T client(Class<T> type) {
        return client(type, Map.of());
    }

    <T> T client(Class<T> type, Map<String, String> config) {
        return start(application(type).config(config)).get(type);
    }

    /** The same behind a slow network, if the broker is a server of the suite's own. */
    <T> T slowClient(Class<T> type) {
        Map<String, String> config = new HashMap<>(broker.config());
        if (broker instanceof ServerFixture<?> fixture) {
            TcpProxy proxy = TcpProxy.to(fixture.server.port());
            proxies.add(proxy);
            proxy.throttle();
            config.replaceAll((key, value) -> value.replace(":" + fixture.server.port(), ":" + proxy.port()));
        }
        return client(type, config);
    }

    Application.Builder application(Class<?>... beans) {
        return Application.of(beans).config(broker.config()).config("waybill.client.timeout", Patience.LIMIT);
    }

    Application start(Application.Builder builder) {
        Application application = builder.start();
        applications.add(application);
        return application;
    }

    RemoteReplica own(RemoteReplica remote) {
        remotes.add(remote);
        return remote;
    }

    Gate gate() {
        Gate gate = new Gate();
        gates.add(gate);
        return gate;
    }

    void publishForeign(String pattern, Map<String, String> headers, byte[] body) {
        broker.publish(pattern, headers, body);
    }

    void deleteQueue(String group, String pattern) {
        broker.deleteQueue(group, pattern);
    }

    void killBroker() {
        killed = true;
        broker.kill();
    }

    void restartBroker() {
        broker.restart();
        killed = false;
    }

    void restartBrokerEmpty() {
        broker.restartEmpty();
        killed = false;
    }

    /** Until then, an application that has yet to notice an outage would pass for one that has recovered from it. */
    void awaitNoneConnected() {
        for (Application application : applications) {
            await().untilAsserted(
                            () -> assertThat(application.readiness().getData().orElse(Map.of()))
                                    .doesNotContainEntry("transport default", "up"));
        }
    }

    void awaitAllReady() {
        for (Application application : applications) {
            await().untilAsserted(() -> assertThat(!application.isRunning() || application.isReady())
                    .as(() -> "readiness, with " + application.readiness().getData())
                    .isTrue());
        }
    }

    /** Leaves the broker fit for the next test, however this one ended. */
    void clear() {
        log.close();
        gates.forEach(Gate::open);
        remotes.forEach(remote -> remote.process().close());
        try {
            applications.forEach(Application::close);
        } finally {
            proxies.forEach(TcpProxy::close);
            if (killed) {
                restartBroker();
            }
            if (capabilities().redelivery()) {
                for (Service service : services) {
                    service.eventPatterns().forEach(pattern -> deleteQueue(service.group(), pattern));
                }
            }
        }
    }
}
