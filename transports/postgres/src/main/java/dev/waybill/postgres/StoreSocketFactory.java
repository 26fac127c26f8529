package dev.waybill.postgres;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import org.postgresql.ssl.WrappedFactory;

/** Gives the driver the transport's TLS stores. It is public only because the driver makes it by name. */
public final class StoreSocketFactory extends WrappedFactory {
    /** The driver passes nothing but text, so each connection attempt leaves its context here under a ticket. */
    static final Map<String, SSLContext> CONTEXTS = new ConcurrentHashMap<>();

    /** For the driver. */
    public StoreSocketFactory(Properties properties) {
        factory = requireNonNull(CONTEXTS.get(properties.getProperty("sslfactoryarg")))
                .getSocketFactory();
    }
}
