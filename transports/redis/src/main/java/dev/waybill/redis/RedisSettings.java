package dev.waybill.redis;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.spi.ServerUrl;
import dev.waybill.spi.TransportSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * The checked keys that both transports share.
 *
 * @param hosts servers, cluster nodes or sentinels, to be tried in order
 * @param sentinelMaster the name that the hosts know the master by, if they are sentinels
 * @param secrets to be asked for each new connection; it may block
 * @param timeoutMillis how long to wait for a reply
 */
record RedisSettings(
        List<HostAndPort> hosts,
        int database,
        @Nullable String sentinelMaster,
        Supplier<Secrets> secrets,
        int timeoutMillis,
        int connectMillis,
        ThreadFactory threads) {
    private static final Map<String, Integer> PORTS = Map.of("redis", 6379, "rediss", 6379);
    private static final Map<String, Integer> SENTINEL_PORTS = Map.of("redis", 26379, "rediss", 26379);
    private static final Map<String, String> PARAMETERS =
            Map.of("timeout", "read-timeout-seconds", "sentinelmasterid", "sentinel.master");
    private static final int DEFAULT_TIMEOUT_SECONDS = 5;
    private static final int MAX_TIMEOUT_SECONDS = 3600;

    /** Empty if the URL was rejected. */
    static Optional<RedisSettings> read(TransportSettings settings) {
        boolean hasProvider = settings.hasCredentialsProvider();
        boolean hasTlsStores = settings.hasTlsStores();
        String master = settings.text("sentinel.master").orElse(null);
        if (!sentinelLogin(settings).isAnonymous() && master == null) {
            settings.reject("sentinel.master", "is needed beside the sentinels' credentials; name the master");
        }
        int timeout = settings.count("read-timeout-seconds", DEFAULT_TIMEOUT_SECONDS);
        if (timeout > MAX_TIMEOUT_SECONDS) {
            settings.reject("read-timeout-seconds", "must be " + MAX_TIMEOUT_SECONDS + " at most");
        }
        Map<String, Integer> ports = master == null ? PORTS : SENTINEL_PORTS;
        ServerUrl url = url(settings, ports, hasProvider).orElse(null);
        if (url == null) {
            return Optional.empty();
        }
        boolean tls = url.scheme().equals("rediss");
        if (hasTlsStores && !tls) {
            settings.reject("url", "is plaintext although a tls store is set; use rediss://, or remove the tls keys");
        }
        if (tls) {
            // A store that cannot be read is to fail the deployment, and not the first connection.
            settings.tls();
        }
        return Optional.of(new RedisSettings(
                url.hosts().stream()
                        .map(host -> new HostAndPort(host.getHostString(), host.getPort()))
                        .toList(),
                url.path().isEmpty() ? 0 : Integer.parseInt(url.path()),
                master,
                () -> secrets(settings.current(), ports, tls),
                timeout * 1000,
                (int) Math.max(
                        1, Math.min(timeout * 1000L, settings.connectTimeout().toMillis())),
                settings.threads()));
    }

    private static Optional<ServerUrl> url(
            TransportSettings settings, Map<String, Integer> ports, boolean hasProvider) {
        try {
            ServerUrl url = ServerUrl.parse(settings.url(), ports, PARAMETERS);
            if (!url.path().matches("\\d{0,9}")) {
                throw new IllegalArgumentException("has a path that is not a database number");
            }
            if (url.username() != null
                    && url.password() == null
                    && settings.password().isEmpty()
                    && !hasProvider) {
                // Some clients take a lone word for the password, and others for the user.
                throw new IllegalArgumentException("has credentials without a colon; a lone password follows one");
            }
            return Optional.of(url);
        } catch (IllegalArgumentException e) {
            settings.reject("url", e.getMessage() + "; write it as redis://user:password@host1:6379,host2/0");
            return Optional.empty();
        }
    }

    private static Secrets secrets(TransportSettings current, Map<String, Integer> ports, boolean tls) {
        ServerUrl url = url(current, ports, false).orElseThrow();
        Login login = new Login(
                current.username().orElse(requireNonNullElse(url.username(), "")),
                current.password().orElse(requireNonNullElse(url.password(), "")));
        return new Secrets(login, sentinelLogin(current), tls ? current.tls() : null);
    }

    private static Login sentinelLogin(TransportSettings settings) {
        return new Login(
                settings.text("sentinel.username").orElse(""),
                settings.text("sentinel.password").orElse(""));
    }

    /** The settings that can be rotated. */
    record Secrets(
            Login login, Login sentinelLogin, @Nullable SSLContext tls) {}

    /** Either part may be empty. */
    record Login(String username, String password) {
        boolean isAnonymous() {
            return username.isEmpty() && password.isEmpty();
        }

        @Override
        public String toString() {
            return "Login";
        }
    }
}
