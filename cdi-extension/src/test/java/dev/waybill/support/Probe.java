package dev.waybill.support;

import dev.waybill.internal.memory.MemoryTransportFactory;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Capabilities;
import dev.waybill.spi.MonitoredTransport;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportFactory;
import dev.waybill.spi.TransportSettings;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** A transport type, {@code probe:}, that is the in-memory one with a journal and a place to step in before each call. */
public final class Probe implements TransportFactory {
    /** Runs before a call of a transport or source, and may throw or block. */
    public interface Hook {
        void before(String transport, String method, Object[] arguments) throws Exception;
    }

    public final List<String> calls = Collections.synchronizedList(new ArrayList<>());
    public volatile Hook hook = (transport, method, arguments) -> {};
    public volatile Hook after = (transport, method, arguments) -> {};
    public Capabilities capabilities = new Capabilities(true, true, true);
    public final AtomicInteger delivered = new AtomicInteger();
    public volatile boolean alive = true;
    public boolean requiresPrefetch;
    public Consumer<TransportSettings> configured = settings -> {};
    public Consumer<TransportSettings> connecting = settings -> {};
    /** If set, makes the sources. */
    public Function<QueueSpec, Source> sources;

    private final TransportFactory memory;

    public Probe(Timekeeper time) {
        memory = new MemoryTransportFactory(time);
    }

    /** Puts itself between the application and the broker that it has. */
    public TestApp under(TestApp app) {
        return app.with(TransportFactory.class, this).with("transport.url", "probe:" + app.brokerName());
    }

    public long count(String method) {
        return List.copyOf(calls).stream()
                .filter(call -> call.endsWith(" " + method))
                .count();
    }

    @Override
    public String type() {
        return "probe";
    }

    @Override
    public List<String> urlPrefixes() {
        return List.of("probe:");
    }

    @Override
    public Capabilities capabilities() {
        return capabilities;
    }

    @Override
    public boolean requiresPrefetch() {
        return requiresPrefetch;
    }

    @Override
    public Supplier<Transport> configure(TransportSettings settings) {
        Supplier<Transport> real = memory.configure(proxy(
                TransportSettings.class,
                (proxy, method, arguments) -> method.getName().equals("url")
                        ? settings.url().replace("probe:", "memory:")
                        : method.invoke(settings, arguments)));
        configured.accept(settings);
        return () -> {
            connecting.accept(settings);
            return watched(MonitoredTransport.class, real.get(), settings.name());
        };
    }

    private <T> T watched(Class<T> type, Object real, String transport) {
        return proxy(type, (proxy, method, arguments) -> {
            if (method.getName().equals("equals")) {
                return System.identityHashCode(proxy) == System.identityHashCode(arguments[0]);
            }
            if (method.getName().equals("sendsInline")) {
                return false;
            }
            if (method.getName().equals("isAlive")) {
                return alive;
            }
            String name = (type == Source.class && method.getName().equals("close") ? "closeSource" : method.getName());
            calls.add(transport + " " + name);
            hook.before(transport, name, arguments);
            if (name.equals("source") && sources != null) {
                return sources.apply((QueueSpec) arguments[0]);
            }
            try {
                Object result = method.invoke(real, arguments);
                if (name.equals("read")) {
                    delivered.addAndGet(((List<?>) result).size());
                }
                after.before(transport, name, arguments);
                return result instanceof Source source ? watched(Source.class, source, transport) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
