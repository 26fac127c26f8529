package dev.waybill.spi;

import dev.waybill.TransportUnavailableException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.sql.DataSource;

/** The configuration of one transport. Keys are relative to {@code waybill.transport.<name>.}. */
public interface TransportSettings {
    /** The transport's name; {@code default} for the unnamed one. */
    String name();

    /** The URL, trimmed. It may hold credentials, so it belongs in no message. */
    String url();

    /** The {@code username} key. */
    Optional<String> username();

    /** The {@code password} key. */
    Optional<String> password();

    /**
     * Whether the {@code credentials-provider} key is set, so that the login may be complete only in {@link #current}.
     * Deployment refuses that key for a factory that does not ask.
     */
    default boolean hasCredentialsProvider() {
        return false;
    }

    /**
     * The settings for one new connection. The URL, the {@code tls.*} stores, and keys that end in {@code username},
     * {@code password} or {@code token} are read again, and a credentials provider supplies {@link #username} and
     * {@link #password}. It may block. A mistake, also one that is reported to the result's {@link #reject}, is thrown
     * as a {@link TransportUnavailableException}.
     */
    default TransportSettings current() {
        return this;
    }

    /** When the broker will stop accepting a provider's {@link #password}, if the provider said so. */
    default Optional<Instant> credentialsExpire() {
        return Optional.empty();
    }

    /** How long a broker gets to appear at start, and so the most that one attempt should take. */
    Duration connectTimeout();

    /** A context from the {@code tls.*} keys, or else the JVM's. The transport must turn on host name verification. */
    SSLContext tls();

    /** Whether a {@code tls.*} store is set, which is a mistake beside a plaintext URL. */
    boolean hasTlsStores();

    /** What the {@code datasource} key names. Ask the supplier when the transport opens, since JNDI is ready only then. */
    default Optional<Supplier<DataSource>> dataSource() {
        return Optional.empty();
    }

    /** Makes named platform threads with the application's class loader. The transport ends them when it closes. */
    ThreadFactory threads();

    /** One of the transport's own keys, trimmed. */
    Optional<String> text(String key);

    /** One of the transport's own keys, as {@code true} or {@code false}. */
    boolean flag(String key, boolean fallback);

    /** One of the transport's own keys, as a positive whole number. */
    int count(String key, int fallback);

    /** Fails the deployment. The problem says what is wrong and the fix; the core adds the key and a safe value. */
    void reject(String key, String problem);
}
