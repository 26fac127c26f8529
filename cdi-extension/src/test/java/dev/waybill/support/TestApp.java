package dev.waybill.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple;
import com.arjuna.ats.jta.cdi.TransactionExtension;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.internal.cdi.WaybillExtension;
import dev.waybill.internal.memory.MemoryBroker;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.assertj.core.util.Throwables;
import org.awaitility.Awaitility;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.spi.ConfigProviderResolver;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;

/** An application on the in-memory broker, in whichever CDI container is on the class path. */
public final class TestApp implements AutoCloseable {
    static {
        Awaitility.setDefaultPollDelay(Duration.ZERO);
        Awaitility.setDefaultPollInterval(Duration.ofMillis(2));
        Awaitility.setDefaultTimeout(Duration.ofSeconds(30));
    }

    public final Script script = new Script();
    public final ClassLoader loader = new URLClassLoader(new URL[0], TestApp.class.getClassLoader());

    private final String broker;
    private final Map<String, String> config = new HashMap<>();
    private final Map<Class<?>, Object> instances = new HashMap<>(Map.of(Script.class, script));
    private final List<Extension> extensions = new ArrayList<>();
    private SeContainer container;
    private Config built;

    public TestApp() {
        this(UUID.randomUUID().toString());
    }

    private TestApp(String broker) {
        this.broker = broker;
        with("transport.url", "memory:" + broker)
                .with("group", "billing")
                .with("consume", "*")
                .with("client.timeout", "20s");
    }

    /** Another application on the same broker. */
    public TestApp replica() {
        return new TestApp(broker);
    }

    /** Sets {@code waybill.<key>}; null unsets it. */
    public TestApp with(String key, String value) {
        return withRaw("waybill." + key, value);
    }

    public TestApp withRaw(String key, String value) {
        config.compute(key, (name, old) -> value);
        return this;
    }

    public <T> TestApp with(Class<T> type, T instance) {
        instances.put(type, instance);
        return this;
    }

    public TestApp with(Extension extension) {
        extensions.add(extension);
        return this;
    }

    /** Adds Narayana, with its interceptors for {@code @Transactional}. */
    public TestApp withJta() {
        return with(TransactionSynchronizationRegistry.class, new TransactionSynchronizationRegistryImple())
                .with(TransactionManager.class, com.arjuna.ats.jta.TransactionManager.transactionManager())
                .with(UserTransaction.class, com.arjuna.ats.jta.UserTransaction.userTransaction())
                .with(new TransactionExtension());
    }

    public TestApp start(Class<?>... beans) {
        built = new SmallRyeConfigBuilder()
                .addDefaultInterceptors()
                .addDefaultSources()
                .withSources(new PropertiesConfigSource(config, "test.properties", 100))
                .build();
        ConfigProviderResolver.instance().registerConfig(built, loader);
        container = inLoader(() -> SeContainerInitializer.newInstance()
                .setClassLoader(loader)
                .disableDiscovery()
                .addExtensions(new WaybillExtension(), new Instances(instances))
                .addExtensions(extensions.toArray(Extension[]::new))
                .addBeanClasses(beans)
                .initialize());
        return this;
    }

    /** The messages of the failure that deployment must end in. */
    public String failure(Class<?>... beans) {
        Throwable failure = catchThrowable(() -> start(beans));
        assertThat(failure).as("deployment failure").isNotNull();
        return Throwables.getStackTrace(failure)
                .lines()
                .filter(line -> !line.strip().startsWith("at "))
                .collect(Collectors.joining("\n"));
    }

    public <T> T get(Class<T> type) {
        return container.select(type).get();
    }

    public HealthCheckResponse readiness() {
        return container.select(HealthCheck.class, Any.Literal.INSTANCE).get().call();
    }

    public String brokerName() {
        return broker;
    }

    public MemoryBroker broker() {
        return MemoryBroker.named(broker);
    }

    /** Publishes as a foreign client would. Headers come as name and value in turn. */
    public void publish(String pattern, String body, String... headers) {
        publish(pattern, body.getBytes(UTF_8), headers);
    }

    public void publish(String pattern, byte[] body, String... headers) {
        Map<String, String> map = new HashMap<>();
        for (int i = 0; i < headers.length; i += 2) {
            map.put(headers[i], headers[i + 1]);
        }
        assertThat(broker().publish(pattern, map, body)).isTrue();
    }

    public List<DeadLetter> awaitDead(String pattern, int count) {
        DeadLetters dead = get(DeadLetters.class);
        await().untilAsserted(() -> assertThat(dead.count(pattern)).isEqualTo(count));
        return dead.list(pattern, 1000).letters();
    }

    @Override
    public synchronized void close() {
        if (container != null) {
            inLoader(() -> {
                container.close();
                return null;
            });
            container = null;
        }
        if (built != null) {
            ConfigProviderResolver.instance().releaseConfig(built);
            built = null;
        }
    }

    private <T> T inLoader(Supplier<T> action) {
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return action.get();
        } finally {
            thread.setContextClassLoader(previous);
        }
    }

    /** Makes beans of a test's own objects. */
    public static class Instances implements Extension {
        private final Map<Class<?>, Object> instances;

        Instances() {
            this(Map.of());
        }

        Instances(Map<Class<?>, Object> instances) {
            this.instances = instances;
        }

        void add(@Observes AfterBeanDiscovery event) {
            instances.forEach((type, instance) -> event.addBean()
                    .id("test:" + type.getName())
                    .beanClass(type)
                    .types(type, Object.class)
                    // It wins over a library's own bean, such as Narayana's on OpenWebBeans.
                    .alternative(true)
                    .priority(1)
                    .scope(Dependent.class)
                    .createWith(context -> instance));
        }
    }
}
