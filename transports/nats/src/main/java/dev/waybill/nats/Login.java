package dev.waybill.nats;

import dev.waybill.spi.ServerUrl;
import dev.waybill.spi.TransportSettings;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.support.Encoding;
import java.io.File;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * What one connection signs in with.
 *
 * @param credentials puts them into the client's options, and keeps them out of this record's text
 * @param tls null for plaintext
 * @param expires when the server may end the connection, or null if that is not known
 */
record Login(
        Consumer<Options.Builder> credentials,
        @Nullable SSLContext tls,
        @Nullable Instant expires) {
    /** Reads and checks the keys. At deployment, a provider's secret is still missing. */
    static Login of(TransportSettings settings, ServerUrl url, boolean tls) {
        boolean provided = settings.hasCredentialsProvider();
        Optional<String> secret = settings.password().or(() -> Optional.ofNullable(url.password()));
        boolean hasSecret = provided || secret.isPresent();
        // By NATS convention, a name with no password in a URL is a token.
        Optional<String> inUrl = Optional.ofNullable(url.username());
        Optional<String> user = settings.username().or(() -> inUrl.filter(name -> hasSecret));
        Optional<String> token = settings.text("token").or(() -> inUrl.filter(name -> !hasSecret));
        Optional<String> creds = file(settings, "creds-file");
        Optional<String> nkey = file(settings, "nkey-file");
        if (nkey.isPresent() && new File(nkey.get()).canRead() && !holdsSeed(nkey.get())) {
            settings.reject("nkey-file", "must hold a user's seed, which starts with SU");
        }
        if (!provided && user.isPresent() != secret.isPresent()) {
            settings.reject(user.isPresent() ? "password" : "username", "is missing; set both username and password");
        }
        long others = Stream.of(token, creds, nkey).filter(Optional::isPresent).count();
        if (others > (provided || user.isPresent() ? 0 : 1)) {
            settings.reject(
                    nkey.isPresent() ? "nkey-file" : creds.isPresent() ? "creds-file" : provided ? "token" : "username",
                    "is set beside other credentials; keep one of username, token, creds-file, nkey-file"
                            + " and credentials-provider");
        }
        Consumer<Options.Builder> credentials = options -> {
            user.ifPresent(name -> options.userInfo(name, secret.orElse("")));
            // The client escapes a name and a password for its JSON, but not a token.
            token.or(() -> secret.filter(alone -> user.isEmpty()))
                    .ifPresent(text -> options.token(Encoding.jsonEncode(text).toCharArray()));
            creds.ifPresent(path -> options.authHandler(Nats.credentials(path)));
            nkey.ifPresent(path -> options.authHandler(Nats.credentials(null, path)));
        };
        return new Login(
                credentials,
                tls ? settings.tls() : null,
                settings.credentialsExpire().orElse(null));
    }

    private static boolean holdsSeed(String path) {
        try {
            return Nats.credentials(null, path).getID()[0] == 'U';
        } catch (IllegalStateException unreadable) {
            return false;
        }
    }

    private static Optional<String> file(TransportSettings settings, String key) {
        Optional<String> path = settings.text(key);
        if (path.isPresent() && !new File(path.get()).canRead()) {
            settings.reject(key, "is not a file that this process can read");
        }
        return path;
    }
}
