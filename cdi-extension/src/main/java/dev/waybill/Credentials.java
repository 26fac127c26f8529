package dev.waybill;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A login from a {@link CredentialsProvider}.
 *
 * @param username null to keep the configured one, or to have none
 * @param secret a password or a token
 * @param expires when the broker stops accepting the secret, or null if that is not known
 */
public record Credentials(
        @Nullable String username, String secret, @Nullable Instant expires) {
    public Credentials {
        requireNonNull(secret, "secret");
    }

    /** A user and a password. */
    public static Credentials of(String username, String password) {
        return new Credentials(requireNonNull(username, "username"), password, null);
    }

    /** A secret for the configured user, or a token where there is no user. */
    public static Credentials token(String token) {
        return new Credentials(null, token, null);
    }

    /** The same, to be replaced before this time on a connection that would otherwise end with it. */
    public Credentials expiringAt(Instant time) {
        return new Credentials(username, secret, requireNonNull(time, "time"));
    }

    /** Without the secret. */
    @Override
    public String toString() {
        return "Credentials[username=" + username + ", expires=" + expires + "]";
    }
}
