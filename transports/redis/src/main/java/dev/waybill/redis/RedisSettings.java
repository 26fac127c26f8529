package dev.waybill.redis;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.spi.ServerUrl;
import dev.waybill.spi.TransportSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * The checked keys that both transports share.
 *
 * @param hosts servers, cluster nodes or sentinels, to be tried in order
 * @param sentinelMaster the name that the hosts know the master by, if they are sentinels
 * @param timeoutMillis how long to wait for a reply
 */
record RedisSettings(
        List<HostAndPort> hosts,
        int database,
        Login login,
        @Nullable String sentinelMaster,
        Login sentinelLogin,
        @Nullable SSLContext tls,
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
        Optional<String> username = settings.username();
        Optional<String> password = settings.password();
        boolean hasTlsStores = settings.hasTlsStores();
        String master = settings.text("sentinel.master").orElse(null);
        Login sentinelLogin = new Login(
                settings.text("sentinel.username").orElse(""),
                settings.text("sentinel.password").orElse(""));
        if (master == null && !sentinelLogin.isAnonymous()) {
            settings.reject("sentinel.master", "is needed beside the sentinels' credentials; name the master");
        }
        int timeout = settings.count("read-timeout-seconds", DEFAULT_TIMEOUT_SECONDS);
        if (timeout > MAX_TIMEOUT_SECONDS) {
            settings.reject("read-timeout-seconds", "must be " + MAX_TIMEOUT_SECONDS + " at most");
        }
        ServerUrl url;
        try {
            url = ServerUrl.parse(settings.url(), master == null ? PORTS : SENTINEL_PORTS, PARAMETERS);
            if (!url.path().matches("\\d{0,9}")) {
                throw new IllegalArgumentException("has a path that is not a database number");
            }
            if (url.username() != null && url.password() == null && password.isEmpty()) {
                // Some clients take a lone word for the password, and others for the user.
                throw new IllegalArgumentException("has credentials without a colon; a lone password follows one");
            }
        } catch (IllegalArgumentException e) {
            settings.reject("url", e.getMessage() + "; write it as redis://user:password@host1:6379,host2/0");
            return Optional.empty();
        }
        boolean tls = url.scheme().equals("rediss");
        if (hasTlsStores && !tls) {
            settings.reject("url", "is plaintext although a tls store is set; use rediss://, or remove the tls keys");
        }
        return Optional.of(new RedisSettings(
                url.hosts().stream()
                        .map(host -> new HostAndPort(host.getHostString(), host.getPort()))
                        .toList(),
                url.path().isEmpty() ? 0 : Integer.parseInt(url.path()),
                new Login(
                        username.orElse(requireNonNullElse(url.username(), "")),
                        password.orElse(requireNonNullElse(url.password(), ""))),
                master,
                sentinelLogin,
                tls ? settings.tls() : null,
                timeout * 1000,
                (int) Math.max(
                        1, Math.min(timeout * 1000L, settings.connectTimeout().toMillis())),
                settings.threads()));
    }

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
