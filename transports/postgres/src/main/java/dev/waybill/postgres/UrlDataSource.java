package dev.waybill.postgres;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;

/** Connects through the driver itself, so that no driver registry or class loader has to find it. */
final class UrlDataSource extends PGSimpleDataSource {
    private static final long serialVersionUID = 1L;

    /** What one connection is made with. The properties are its own. */
    record Login(Properties properties, @Nullable SSLContext tls) {
        @Override
        public String toString() {
            return "Login";
        }
    }

    private final String url;
    private final transient Supplier<Login> logins;

    UrlDataSource(String url, Supplier<Login> logins) {
        this.url = url;
        this.logins = logins;
    }

    @Override
    public Connection getConnection() throws SQLException {
        Login login = logins.get();
        Connection connection = connect(login.properties(), login.tls());
        try {
            // A statement that is prepared by name stays in the session, and the next transaction may get another.
            if (!login.properties().containsKey("prepareThreshold") && Poolers.isBehindOne(connection)) {
                connection.unwrap(PGConnection.class).setPrepareThreshold(0);
            }
            return connection;
        } catch (SQLException | RuntimeException | Error e) {
            Database.abort(connection);
            throw e;
        }
    }

    private Connection connect(Properties properties, @Nullable SSLContext tls) throws SQLException {
        String ticket = UUID.randomUUID().toString();
        if (tls != null) {
            properties.setProperty("sslfactoryarg", ticket);
            StoreSocketFactory.CONTEXTS.put(ticket, tls);
        }
        try {
            return requireNonNull(new Driver().connect(url, properties));
        } finally {
            StoreSocketFactory.CONTEXTS.remove(ticket);
        }
    }
}
