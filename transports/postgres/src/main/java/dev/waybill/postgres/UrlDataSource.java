package dev.waybill.postgres;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.UUID;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.ds.PGSimpleDataSource;

/** Connects through the driver itself, so that no driver registry or class loader has to find it. */
final class UrlDataSource extends PGSimpleDataSource {
    private static final long serialVersionUID = 1L;

    private final String url;
    private final Properties properties;
    private final transient @Nullable SSLContext tls;

    UrlDataSource(String url, Properties properties, @Nullable SSLContext tls) {
        this.url = url;
        this.properties = properties;
        this.tls = tls;
    }

    @Override
    public Connection getConnection() throws SQLException {
        Properties own = (Properties) properties.clone();
        String ticket = UUID.randomUUID().toString();
        if (tls != null) {
            own.setProperty("sslfactoryarg", ticket);
            StoreSocketFactory.CONTEXTS.put(ticket, tls);
        }
        try {
            return requireNonNull(new Driver().connect(url, own));
        } finally {
            StoreSocketFactory.CONTEXTS.remove(ticket);
        }
    }
}
