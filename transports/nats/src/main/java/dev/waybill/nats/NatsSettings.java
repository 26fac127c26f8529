package dev.waybill.nats;

import dev.waybill.spi.ServerUrl;
import dev.waybill.spi.TransportSettings;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.support.Encoding;
import java.io.File;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The checked keys that both transports share.
 *
 * @param login puts the credentials into the client's options, and keeps them out of this record's text
 * @param tls null for plaintext
 */
record NatsSettings(
        String name,
        List<InetSocketAddress> hosts,
        Consumer<Options.Builder> login,
        @Nullable SSLContext tls,
        Duration heartbeat,
        Duration connectTimeout) {
    private static final int DEFAULT_HEARTBEAT_SECONDS = 3;
    private static final int MAX_HEARTBEAT_SECONDS = 3600;

    /** Reads the keys, and returns a supplier of unopened clients. */
    static Supplier<NatsClient> links(TransportSettings settings) {
        int heartbeat = settings.count("heartbeat-seconds", DEFAULT_HEARTBEAT_SECONDS);
        if (heartbeat > MAX_HEARTBEAT_SECONDS) {
            settings.reject("heartbeat-seconds", "must be " + MAX_HEARTBEAT_SECONDS + " at most");
        }
        ServerUrl url = url(settings);
        boolean tls = url.scheme().equals("tls");
        if (settings.hasTlsStores() && url.scheme().equals("nats")) {
            settings.reject("url", "is plaintext although a tls store is set; use tls://, or remove the tls keys");
        }
        NatsSettings checked = new NatsSettings(
                settings.name(),
                url.hosts(),
                login(settings, url),
                tls ? settings.tls() : null,
                Duration.ofSeconds(heartbeat),
                settings.connectTimeout());
        AtomicInteger first = new AtomicInteger();
        return () -> new NatsClient(new Connector(checked, settings.threads(), first));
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

    private static Consumer<Options.Builder> login(TransportSettings settings, ServerUrl url) {
        Optional<String> password = settings.password().or(() -> Optional.ofNullable(url.password()));
        // By NATS convention, a name with no password in a URL is a token.
        Optional<String> inUrl = Optional.ofNullable(url.username());
        Optional<String> user = settings.username().or(() -> inUrl.filter(name -> password.isPresent()));
        Optional<String> token = settings.text("token").or(() -> inUrl.filter(name -> password.isEmpty()));
        Optional<String> file = settings.text("creds-file");
        if (user.isPresent() != password.isPresent()) {
            settings.reject(user.isPresent() ? "password" : "username", "is missing; set both username and password");
        }
        if (Stream.of(user, token, file).filter(Optional::isPresent).count() > 1) {
            settings.reject(
                    file.isPresent() ? "creds-file" : "username",
                    "is set beside other credentials; keep one of username, token and creds-file");
        }
        if (file.isPresent() && !new File(file.get()).canRead()) {
            settings.reject("creds-file", "is not a file that this process can read");
        }
        return options -> {
            user.ifPresent(name -> options.userInfo(name, password.orElse("")));
            // The client escapes a name and a password for its JSON, but not a token.
            token.ifPresent(secret -> options.token(Encoding.jsonEncode(secret).toCharArray()));
            file.ifPresent(path -> options.authHandler(Nats.credentials(path)));
        };
    }
}
