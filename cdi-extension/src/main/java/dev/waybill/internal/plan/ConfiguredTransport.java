package dev.waybill.internal.plan;

import dev.waybill.MessagingException;
import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Tls;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.threads.Jndi;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportSettings;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A transport's keys, as its factory sees them. */
final class ConfiguredTransport implements TransportSettings {
    private final String name;
    private final Section keys;
    private final ThreadFactory threads;
    private final Function<String, Optional<?>> namedBeans;
    private final String url;
    private final Optional<String> username;
    private final Optional<String> password;
    private final Duration connectTimeout;
    private final Tls tls;

    ConfiguredTransport(String name, Section keys, ThreadFactory threads, Function<String, Optional<?>> namedBeans) {
        this.namedBeans = namedBeans;
        this.name = name;
        this.keys = keys;
        this.threads = threads;
        url = keys.get("url", Values::text).orElse("");
        username = keys.get("username", Values::text);
        password = keys.get("password", value -> value);
        connectTimeout = keys.get("connect-timeout", Values::duration).orElse(Duration.ofSeconds(30));
        tls = new Tls(keys);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String url() {
        return url;
    }

    @Override
    public Optional<String> username() {
        return username;
    }

    @Override
    public Optional<String> password() {
        return password;
    }

    @Override
    public Duration connectTimeout() {
        return connectTimeout;
    }

    @Override
    public SSLContext tls() {
        return tls.context();
    }

    @Override
    public boolean hasTlsStores() {
        return tls.hasStores();
    }

    @Override
    public ThreadFactory threads() {
        return threads;
    }

    @Override
    public Optional<String> text(String key) {
        return keys.get(key, Values::text);
    }

    @Override
    public boolean flag(String key, boolean fallback) {
        return keys.get(key, Values::flag).orElse(fallback);
    }

    @Override
    public int count(String key, int fallback) {
        return keys.get(key, Values::count).orElse(fallback);
    }

    @Override
    public void reject(String key, String problem) {
        keys.reject(key, problem);
    }

    @Override
    public Optional<Supplier<DataSource>> dataSource() {
        return text("datasource").map(wanted -> {
            // Kept, since a reconnect runs on a thread that sees neither java:comp nor java:app.
            AtomicReference<@Nullable Object> found =
                    new AtomicReference<>(namedBeans.apply(wanted).orElse(null));
            return () -> {
                if (found.updateAndGet(known ->
                                known != null ? known : Jndi.lookUp(wanted).orElse(null))
                        instanceof DataSource dataSource) {
                    return dataSource;
                }
                throw new MessagingException(keys.fullKey("datasource") + ": " + Text.setting(wanted)
                        + " is no DataSource; give the name of such a bean, or its JNDI name");
            };
        });
    }
}
