package dev.waybill.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.memory.MemoryTransportFactory;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportSettings;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;

/** Plays a consumer that takes messages and dies. */
public final class Crashes {
    private Crashes() {}

    /** Takes the first message of the queue and closes without settling, some number of times. */
    public static void holdAndDie(TestApp app, Timekeeper time, String pattern, boolean request, int times) {
        TransportSettings settings = (TransportSettings) Proxy.newProxyInstance(
                Crashes.class.getClassLoader(),
                new Class<?>[] {TransportSettings.class},
                (proxy, method, arguments) -> "memory:" + app.brokerName());
        Transport transport =
                new MemoryTransportFactory(time).configure(settings).get();
        QueueSpec.Limits limits = new QueueSpec.Limits(1, 1, Duration.ofMinutes(1), 5, null, null);
        for (int i = 0; i < times; i++) {
            Source source = transport.source(
                    new QueueSpec("billing", List.of(pattern), request, null, true, limits, List.of()));
            assertThat(source.read(1, Duration.ofSeconds(10))).hasSize(1);
            source.close();
        }
    }
}
