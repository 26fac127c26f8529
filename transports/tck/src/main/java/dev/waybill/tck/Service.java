package dev.waybill.tck;

import dev.waybill.EventPattern;
import dev.waybill.tck.app.Application;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A group's code and configuration, from which replicas start. A change applies to those started after it. */
final class Service {
    static final int MAX_ATTEMPTS = 3;
    static final Duration RETRY_DELAY = Duration.ofMillis(100);

    private final Stage stage;
    private final String group;
    private final List<Class<?>> beans;
    private final Application.Builder application;
    private Script script = Script.SUCCEED;

    Service(Stage stage, String group, Class<?>... beans) {
        this.stage = stage;
        this.group = group;
        this.beans = List.of(beans);
        this.application =
                stage.application(beans).config("waybill.group", group).config("waybill.consume", "*");
        // More than any test has waiting, since what overflows on a lossy transport is not handled.
        queues("prefetch", 1000);
        queues("max-attempts", MAX_ATTEMPTS);
        retryDelay(RETRY_DELAY);
    }

    String group() {
        return group;
    }

    Map<String, String> properties() {
        return application.properties();
    }

    List<String> eventPatterns() {
        return beans.stream()
                .flatMap(bean -> Stream.of(bean.getDeclaredMethods()))
                .flatMap(method -> Stream.of(method.getAnnotationsByType(EventPattern.class)))
                .flatMap(event -> Stream.of(event.value(), event.topic()))
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    Service config(String key, Object value) {
        application.config(key, value);
        return this;
    }

    /** Sets a key for all queues. */
    Service queues(String key, Object value) {
        return config("waybill.queue." + key, value);
    }

    /** Makes replicas read only through handles. */
    Service manual() {
        return queues("autostart", false);
    }

    /** Makes every retry wait this long. */
    Service retryDelay(Duration delay) {
        return queues("retry-delay", delay).queues("max-retry-delay", delay);
    }

    <T> Service instance(Class<T> type, T instance) {
        application.instance(type, instance);
        return this;
    }

    Service running(Script script) {
        this.script = script;
        return this;
    }

    Replica start() {
        application.beans(Journal.Observers.class);
        return startUnobserved();
    }

    /** Only for a service that was never started otherwise. */
    Replica startUnobserved() {
        Journal journal = new Journal(script);
        return new Replica(stage.start(application.instance(Journal.class, journal)), journal, stage.capabilities());
    }

    /** Starts a replica in a JVM of its own, with this configuration and handlers of its own. */
    RemoteReplica startRemote(RemoteReplica.Job job) {
        return stage.own(new RemoteReplica(application.properties(), job));
    }
}
