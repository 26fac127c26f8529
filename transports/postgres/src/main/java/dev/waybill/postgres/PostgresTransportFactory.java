package dev.waybill.postgres;

import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Feature;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportFactory;
import dev.waybill.spi.TransportSettings;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import javax.sql.DataSource;

/** The transport of type {@code postgres}, which a {@code jdbc:postgresql:} URL or a {@code datasource} selects. */
public final class PostgresTransportFactory implements TransportFactory {
    @Override
    public String type() {
        return "postgres";
    }

    @Override
    public List<String> urlPrefixes() {
        return List.of("jdbc:postgresql:");
    }

    @Override
    public Capabilities capabilities() {
        return new Capabilities(true, true, false);
    }

    @Override
    public boolean isDatabase() {
        return true;
    }

    @Override
    public Set<Feature> features() {
        return EnumSet.allOf(Feature.class);
    }

    @Override
    public Supplier<Transport> configure(TransportSettings settings) {
        boolean declare = settings.flag("declare", true);
        int poolSize = settings.count("pool-size", 10);
        Optional<Supplier<DataSource>> dataSource = settings.dataSource();
        if (dataSource.isPresent()) {
            if (!settings.url().isEmpty()
                    || settings.hasTlsStores()
                    || settings.password().isPresent()
                    || settings.hasCredentialsProvider()) {
                settings.reject(
                        "datasource",
                        "brings its own URL, credentials and TLS; remove those keys and any credentials-provider, or this one");
            }
            AtomicBoolean poolHasRoom = new AtomicBoolean();
            return () -> new PostgresTransport(
                    () -> Database.over(dataSource.get().get()), declare, poolHasRoom, settings.threads());
        }
        if (poolSize < 2) {
            settings.reject(
                    "pool-size", "leaves nothing beside the connection that Waybill keeps for itself; use 2 or more");
        }
        Pool pool = new Pool(settings, JdbcUrl.of(settings), poolSize);
        return () -> new PostgresTransport(pool::open, declare, new AtomicBoolean(true), settings.threads());
    }
}
