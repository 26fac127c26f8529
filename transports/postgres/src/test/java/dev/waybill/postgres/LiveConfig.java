package dev.waybill.postgres;

import dev.waybill.tck.app.Application;
import io.smallrye.config.SmallRyeConfigBuilder;
import jakarta.enterprise.inject.spi.Extension;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.microprofile.config.spi.ConfigProviderResolver;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** An application's keys, which a test can change while it runs. */
final class LiveConfig implements ConfigSource {
    private final Map<String, String> keys = new ConcurrentHashMap<>();

    /** Takes the place of the application's fixed Config as it starts. */
    Application.Builder feed(Application.Builder builder) {
        return builder.extension(() -> {
            keys.putAll(builder.properties());
            ConfigProviderResolver resolver = ConfigProviderResolver.instance();
            resolver.releaseConfig(resolver.getConfig());
            resolver.registerConfig(
                    new SmallRyeConfigBuilder().withSources(this).build(),
                    Thread.currentThread().getContextClassLoader());
            return new Extension() {};
        });
    }

    void put(String key, String value) {
        keys.put(key, value);
    }

    @Override
    public Set<String> getPropertyNames() {
        return keys.keySet();
    }

    @Override
    public String getValue(String key) {
        return keys.get(key);
    }

    @Override
    public String getName() {
        return "live";
    }
}
