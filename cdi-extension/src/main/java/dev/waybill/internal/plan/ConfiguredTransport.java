package dev.waybill.internal.plan;

import static java.util.Objects.requireNonNull;

import dev.waybill.Credentials;
import dev.waybill.CredentialsProvider;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Tls;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.threads.Jndi;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A transport's keys, as its factory sees them. */
final class ConfiguredTransport implements TransportSettings {
    private static final String PROVIDER = "credentials-provider";

    private final String name;
    private final Section keys;
    private final ThreadFactory threads;
    private final NamedBeans namedBeans;
    private final String url;
    private final Optional<String> username;
    private final Optional<String> password;
    private final Duration connectTimeout;
    private final Tls tls;
    private final Optional<Instant> credentialsExpire;
    private final Optional<String> providerName;
    private volatile boolean takesProvider;
    private volatile @Nullable CredentialsProvider provider;

    ConfiguredTransport(String name, Section keys, ThreadFactory threads, NamedBeans namedBeans) {
        this(name, keys, threads, namedBeans, Optional.empty());
    }

    private ConfiguredTransport(
            String name, Section keys, ThreadFactory threads, NamedBeans namedBeans, Optional<Credentials> provided) {
        this.namedBeans = namedBeans;
        this.name = name;
        this.keys = keys;
        this.threads = threads;
        url = keys.get("url", Values::text).orElse("");
        username = provided.map(Credentials::username).or(() -> keys.get("username", Values::text));
        password = provided.map(Credentials::secret).or(() -> keys.get("password", value -> value));
        providerName = keys.get(PROVIDER, Values::text);
        credentialsExpire = provided.map(Credentials::expires);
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
    public boolean hasCredentialsProvider() {
        takesProvider = true;
        return providerName.isPresent();
    }

    /** Finds the provider's bean, once the factory has shown whether it takes one. */
    void findProvider() {
        if (providerName.isEmpty()) {
            return;
        }
        provider =
                namedBeans.find(providerName.get(), CredentialsProvider.class).orElse(null);
        if (!takesProvider) {
            reject(PROVIDER, "is set on a transport that takes no provider; remove it");
        } else if (provider == null) {
            reject(PROVIDER, "names no bean of the type CredentialsProvider; give such a bean that @Named name");
        } else if (keys.isSet("password")) {
            reject("password", "would be replaced by the " + PROVIDER + "; remove one of them");
        }
    }

    @Override
    public TransportSettings current() {
        ConfiguredTransport now = new ConfiguredTransport(
                name,
                keys.reread(),
                threads,
                namedBeans,
                Optional.ofNullable(provider).map(this::ask));
        now.provider = provider;
        return now;
    }

    private Credentials ask(CredentialsProvider bean) {
        try {
            return requireNonNull(bean.credentials(), "It returned null");
        } catch (RuntimeException e) {
            throw new TransportUnavailableException(keys.fullKey(PROVIDER) + " supplied no credentials", e);
        }
    }

    @Override
    public Optional<Instant> credentialsExpire() {
        return credentialsExpire;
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
            AtomicReference<@Nullable Object> found = new AtomicReference<>(
                    namedBeans.find(wanted, DataSource.class).orElse(null));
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
