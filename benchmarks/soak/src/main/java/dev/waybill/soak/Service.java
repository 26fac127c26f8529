package dev.waybill.soak;

import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Loopback;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the applications of a run share. */
final class Service {
    static final String GROUP = "soak";
    static final String PATTERN = "numbered";
    static final String STARTED = "The member has started";
    static final Duration LEASE = Duration.ofSeconds(3);

    /** An event's key is its number modulo this, which shares no factor with the events that fail. */
    static final int KEYS = 97;

    static final int MAX_ATTEMPTS = 3;

    /** The event. */
    record Numbered(int number) {}

    private Service() {}

    static String hosts(Stream<Integer> ports) {
        return ports.map(port -> Loopback.HOST + ":" + port).collect(Collectors.joining(","));
    }

    /** The number of the event with this JSON. */
    static int numberIn(String payload) {
        return Integer.parseInt(payload.replaceAll("\\D", ""));
    }

    static Application.Builder application(Settings settings, String hosts) {
        Map<String, String> config = new HashMap<>(settings.target().config(hosts));
        if (settings.mode().checksOrder()) {
            config.put("waybill.queue.concurrency", "8");
            config.put("waybill.queue.ordered", Boolean.toString(settings.mode() == Mode.ORDERED));
        }
        if (settings.mode() == Mode.ORDERED && settings.target().isRabbitMq()) {
            // Heartbeats are the lease there, and a paused owner must lose its queue.
            config.put("waybill.transport.heartbeat-seconds", "1");
        }
        return Application.of()
                .config(config)
                .config("waybill.transport.connect-timeout", "2m")
                .config("waybill.group", GROUP)
                .config("waybill.queue.prefetch", settings.prefetch())
                .config("waybill.queue.lease", LEASE)
                .config("waybill.queue.max-attempts", MAX_ATTEMPTS)
                .config("waybill.queue.retry-delay", "500ms")
                .config("waybill.queue.max-retry-delay", "500ms");
    }

    /** Starts the application of a child process, which then lives as long as its parent. */
    static Application startAsMember(Application.Builder builder) {
        Application application = builder.start();
        new Thread(Service::haltWithParent).start();
        System.out.println(STARTED);
        return application;
    }

    private static void haltWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }
}
