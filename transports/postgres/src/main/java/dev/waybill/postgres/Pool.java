package dev.waybill.postgres;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.TransportSettings;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** Opens Waybill's own connection pool on a JDBC URL. */
final class Pool {
    private static final List<String> ROTATING = List.of("user", "password", "sslpassword");

    private final TransportSettings settings;
    private final String address;
    private final int size;
    private final Properties properties = new Properties();
    private final boolean hasTlsStores;
    private final boolean hasProvider;

    /** Parameters in the URL win over these properties. */
    Pool(TransportSettings settings, JdbcUrl url, int size) {
        this.address = url.address();
        this.settings = settings;
        this.size = size;
        this.hasTlsStores = settings.hasTlsStores();
        this.hasProvider = settings.hasCredentialsProvider();
        properties.setProperty("ApplicationName", "waybill");
        properties.setProperty("socketTimeout", "60");
        // Of several hosts, the driver would take the first that answers, even a standby.
        properties.setProperty("targetServerType", "primary");
        properties.setProperty(
                "loginTimeout",
                Long.toString(Math.max(1, settings.connectTimeout().toSeconds())));
        // The server's error details quote rows.
        properties.setProperty("logServerErrorDetail", "false");
        if (hasTlsStores) {
            // A store that cannot be read is to fail the deployment, and not the first connection.
            settings.tls();
            properties.setProperty("sslmode", "verify-full");
            properties.setProperty("sslfactory", StoreSocketFactory.class.getName());
            Map<String, String> inUrl = url.parameters();
            if (!inUrl.getOrDefault("sslmode", "verify-full").equals("verify-full")
                    || inUrl.containsKey("sslfactory")
                    || inUrl.containsKey("sslhostnameverifier")) {
                settings.reject("url", "has TLS parameters that would override the tls keys; remove one or the other");
            }
        }
        properties.putAll(url.parameters());
        ROTATING.forEach(properties::remove);
    }

    Database open() {
        HikariConfig config = new HikariConfig();
        config.setPoolName("waybill-" + settings.name());
        config.setDataSource(new UrlDataSource(address, this::login));
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(1);
        config.setConnectionTimeout(WorkRunner.PATIENCE.toMillis());
        config.setThreadFactory(settings.threads());
        // The pool would leave its own executor running if its close were interrupted, as it is by a stop during an
        // outage.
        ScheduledThreadPoolExecutor housekeeper = new ScheduledThreadPoolExecutor(1, settings.threads());
        housekeeper.setRemoveOnCancelPolicy(true);
        config.setScheduledExecutor(housekeeper);
        try {
            HikariDataSource pool = new HikariDataSource(config);
            return new Database(pool, Optional.of(() -> {
                try {
                    pool.close();
                } finally {
                    housekeeper.shutdownNow();
                }
            }));
        } catch (HikariPool.PoolInitializationException e) {
            housekeeper.shutdownNow();
            throw e.getCause() instanceof SQLException refusal
                    ? Database.explain(refusal)
                    : new TransportUnavailableException("Cannot reach PostgreSQL: " + e.getMessage(), e);
        }
    }

    /** The URL's login wins over the keys, and a provider's over both. */
    private UrlDataSource.Login login() {
        TransportSettings current = settings.current();
        Map<String, String> inUrl = new HashMap<>(JdbcUrl.of(current).parameters());
        inUrl.keySet().retainAll(ROTATING);
        Properties own = (Properties) properties.clone();
        current.username().ifPresent(user -> own.setProperty("user", user));
        current.password().ifPresent(password -> own.setProperty("password", password));
        inUrl.forEach(hasProvider ? own::putIfAbsent : own::put);
        return new UrlDataSource.Login(own, hasTlsStores ? current.tls() : null);
    }
}
