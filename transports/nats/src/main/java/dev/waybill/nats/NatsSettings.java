package dev.waybill.nats;

import dev.waybill.spi.ServerUrl;
import dev.waybill.spi.TransportSettings;
import io.nats.client.Options;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The checked keys that both transports share.
 *
 * @param logins reads the credentials for one connection, and may block
 * @param domain the JetStream domain, or null for that of the server
 */
record NatsSettings(
        String name,
        List<InetSocketAddress> hosts,
        Supplier<Login> logins,
        ReplySubjects replies,
        @Nullable String domain,
        Duration heartbeat,
        Duration connectTimeout,
        ThreadFactory threads) {
    private static final int DEFAULT_HEARTBEAT_SECONDS = 3;
    private static final int MAX_HEARTBEAT_SECONDS = 3600;

    /** Reads the keys, and returns a supplier of unopened clients. */
    static Supplier<NatsClient> links(TransportSettings settings, @Nullable String domain) {
        int heartbeat = settings.count("heartbeat-seconds", DEFAULT_HEARTBEAT_SECONDS);
        if (heartbeat > MAX_HEARTBEAT_SECONDS) {
            settings.reject("heartbeat-seconds", "must be " + MAX_HEARTBEAT_SECONDS + " at most");
        }
        ServerUrl url = url(settings);
        boolean tls = url.scheme().equals("tls");
        if (settings.hasTlsStores() && url.scheme().equals("nats")) {
            settings.reject("url", "is plaintext although a tls store is set; use tls://, or remove the tls keys");
        }
        // Only to report its mistakes at deployment.
        var unused = Login.of(settings, url, tls);
        Supplier<Login> logins = () -> {
            TransportSettings now = settings.current();
            return Login.of(now, url(now), tls);
        };
        NatsSettings checked = new NatsSettings(
                settings.name(),
                url.hosts(),
                logins,
                ReplySubjects.of(settings),
                domain,
                Duration.ofSeconds(heartbeat),
                settings.connectTimeout(),
                settings.threads());
        AtomicInteger first = new AtomicInteger();
        return () -> new NatsClient(checked, first);
    }

    /** How the subjects of a domain's JetStream API start. */
    static String api(@Nullable String domain) {
        return domain == null ? "$JS.API." : "$JS." + domain + ".API.";
    }

    /** A rejected URL yields an empty one, so that the other keys are still read and checked. */
    private static ServerUrl url(TransportSettings settings) {
        String form = "; write it as nats://user:password@host1:4222,host2";
        try {
            ServerUrl url = ServerUrl.parse(
                    settings.url(),
                    Map.of("nats", Options.DEFAULT_PORT, "tls", Options.DEFAULT_PORT),
                    Map.of("heartbeat", "heartbeat-seconds", "token", "token"));
            if (!url.path().isEmpty()) {
                settings.reject("url", "has a path, which means nothing to NATS" + form);
            }
            return url;
        } catch (IllegalArgumentException e) {
            settings.reject("url", e.getMessage() + form);
            return new ServerUrl("", null, null, List.of(), "");
        }
    }
}
