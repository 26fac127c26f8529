package dev.waybill.postgres;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.TransportSettings;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Opens Waybill's own connection pool on a JDBC URL. */
final class Pool {
    private final TransportSettings settings;
    private final String address;
    private final int size;
    private final Properties properties = new Properties();
    private final @Nullable SSLContext tls;

    /** Parameters in the URL win over these properties. */
    Pool(TransportSettings settings, JdbcUrl url, int size) {
        this.address = url.address();
        this.settings = settings;
        this.size = size;
        settings.username().ifPresent(user -> properties.setProperty("user", user));
        settings.password().ifPresent(password -> properties.setProperty("password", password));
        properties.setProperty("ApplicationName", "waybill");
        properties.setProperty("socketTimeout", "60");
        // Of several hosts, the driver would take the first that answers, even a standby.
        properties.setProperty("targetServerType", "primary");
        properties.setProperty(
                "loginTimeout",
                Long.toString(Math.max(1, settings.connectTimeout().toSeconds())));
        // The server's error details quote rows.
        properties.setProperty("logServerErrorDetail", "false");
        tls = settings.hasTlsStores() ? settings.tls() : null;
        if (tls != null) {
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
    }

    Database open() {
        HikariConfig config = new HikariConfig();
        config.setPoolName("waybill-" + settings.name());
        config.setDataSource(new UrlDataSource(address, properties, tls));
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
}
