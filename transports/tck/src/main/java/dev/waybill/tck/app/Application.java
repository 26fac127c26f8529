package dev.waybill.tck.app;

import dev.waybill.internal.cdi.WaybillExtension;
import io.smallrye.config.SmallRyeConfigBuilder;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.spi.ConfigProviderResolver;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;
import org.jboss.weld.Container;
import org.jboss.weld.config.ConfigurationKey;
import org.jboss.weld.environment.se.ContainerLifecycleObserver;
import org.jboss.weld.environment.se.Weld;
import org.jboss.weld.environment.se.WeldContainer;
import org.jspecify.annotations.Nullable;

/**
 * A Weld SE container with Waybill, the given beans and the given configuration, and nothing from the class path, the
 * environment or system properties. Any number can run at once.
 */
public final class Application implements AutoCloseable {
    private final ClassLoader loader;
    private final Config config;
    private final Map<String, String> properties;
    private final WeldContainer container;
    private final HealthCheck readiness;

    private Application(ClassLoader loader, Config config, Map<String, String> properties, WeldContainer container) {
        this.properties = properties;
        this.loader = loader;
        this.config = config;
        this.container = container;
        // Looked up now, so that it can be asked while the container shuts down.
        this.readiness =
                container.select(HealthCheck.class, Readiness.Literal.INSTANCE).get();
    }

    /** Begins an application made of these bean classes and {@code @MessageClient} interfaces. */
    public static Builder of(Class<?>... beans) {
        return new Builder().beans(beans);
    }

    /** The bean or client of this type. */
    public <T> T get(Class<T> type) {
        return under(loader, () -> container.select(type).get());
    }

    /** Changes a key of the running application's Config, as a source that follows a vault would. */
    public void reconfigure(String key, String value) {
        properties.put(key, value);
    }

    /** The answer of Waybill's readiness check, whose data name what is down. */
    public HealthCheckResponse readiness() {
        return readiness.call();
    }

    /** Whether the readiness check is up. */
    public boolean isReady() {
        return readiness().getStatus() == HealthCheckResponse.Status.UP;
    }

    /** False once it is closed. */
    public boolean isRunning() {
        return container.isRunning();
    }

    /** Shuts the application down, unless that has happened, and returns when it has stopped. */
    @Override
    public synchronized void close() {
        if (container.isRunning()) {
            try {
                under(loader, () -> {
                    container.shutdown();
                    return container;
                });
            } finally {
                ConfigProviderResolver.instance().releaseConfig(config);
            }
        }
    }

    private static <T> T under(ClassLoader loader, Supplier<T> work) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return work.get();
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    private record LiveSource(Map<String, String> getProperties) implements ConfigSource {
        @Override
        public Set<String> getPropertyNames() {
            return getProperties.keySet();
        }

        @Override
        public @Nullable String getValue(String key) {
            return getProperties.get(key);
        }

        @Override
        public String getName() {
            return "test";
        }
    }

    /** What an application is made of. It can be started many times, which gives replicas. */
    public static final class Builder {
        private final Set<Class<?>> beans = new LinkedHashSet<>();
        private final Map<Class<?>, Object> instances = new LinkedHashMap<>();
        private final Map<String, String> properties = new HashMap<>();

        private final List<Supplier<Extension>> extensions = new ArrayList<>();

        private Builder() {}

        /** Adds bean classes and {@code @MessageClient} interfaces. */
        public Builder beans(Class<?>... more) {
            beans.addAll(List.of(more));
            return this;
        }

        /** Makes an object of the test injectable, as a bean of this type. */
        public <T> Builder instance(Class<T> type, T instance) {
            instances.put(type, instance);
            return this;
        }

        /** Adds a portable extension, made anew for each start. */
        public Builder extension(Supplier<Extension> extension) {
            extensions.add(extension);
            return this;
        }

        /** Sets a configuration key. */
        public Builder config(String key, Object value) {
            properties.put(key, value.toString());
            return this;
        }

        /** Sets configuration keys. */
        public Builder config(Map<String, String> more) {
            properties.putAll(more);
            return this;
        }

        /** The configuration so far. */
        public Map<String, String> properties() {
            return Map.copyOf(properties);
        }

        /** Deploys the application and returns when it has started, or throws what failed the deployment. */
        public Application start() {
            // MicroProfile Config tells applications apart by their context class loader.
            ClassLoader loader =
                    new ClassLoader("application", Thread.currentThread().getContextClassLoader()) {};
            LiveSource source = new LiveSource(new ConcurrentHashMap<>(properties));
            Config config = new SmallRyeConfigBuilder().withSources(source).build();
            ConfigProviderResolver.instance().registerConfig(config, loader);
            String id = UUID.randomUUID().toString();
            try {
                return new Application(
                        loader, config, source.getProperties(), under(loader, () -> weld(id).initialize()));
            } catch (RuntimeException e) {
                discardHalfStarted(id, e);
                ConfigProviderResolver.instance().releaseConfig(config);
                throw e;
            }
        }

        private Weld weld(String id) {
            Weld weld = new Weld(id)
                    .disableDiscovery()
                    .skipShutdownHook()
                    .property(ConfigurationKey.CONCURRENT_DEPLOYMENT.get(), false)
                    .property(ConfigurationKey.PRELOADER_THREAD_POOL_SIZE.get(), 0)
                    .addExtension(new WaybillExtension())
                    .addBeanClasses(beans.toArray(Class<?>[]::new));
            extensions.forEach(extension -> weld.addExtension(extension.get()));
            Map<Class<?>, Object> given = Map.copyOf(instances);
            return weld.addContainerLifecycleObserver(ContainerLifecycleObserver.afterBeanDiscovery(
                    discovery -> given.forEach((type, instance) -> discovery
                            .addBean()
                            .id(type.getName())
                            .types(type, Object.class)
                            .scope(Singleton.class)
                            .createWith(context -> instance))));
        }

        // Weld can leave a container registered when a startup observer throws.
        private static void discardHalfStarted(String id, RuntimeException failure) {
            WeldContainer container = WeldContainer.instance(id);
            if (container != null) {
                try {
                    container.shutdown();
                } catch (RuntimeException e) {
                    failure.addSuppressed(e);
                }
            }
            if (Container.isSet(id)) {
                Container.instance(id).cleanup();
            }
        }
    }
}
