package dev.waybill.console.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The secrets that open the console where the application has no security. */
public final class Tokens {
    private static final int MIN_LENGTH = 16;

    private final @Nullable String operator;
    private final @Nullable String viewer;

    Tokens(@Nullable String operator, @Nullable String viewer) {
        this.operator = operator;
        this.viewer = viewer;
    }

    /** Nothing limits guesses, so a token must be too long for them. It also has to fit an HTTP header. */
    static String check(String value) {
        String token = value.strip();
        if (token.length() < MIN_LENGTH || !token.chars().allMatch(each -> each > ' ' && each <= '~')) {
            throw new IllegalArgumentException("needs " + MIN_LENGTH
                    + " or more ASCII characters without spaces; make one with 'openssl rand -hex 16'");
        }
        return token;
    }

    boolean exist() {
        return operator != null || viewer != null;
    }

    Optional<User> holderOf(String given) {
        if (matches(given, operator)) {
            return Optional.of(new User("the operator's token", true));
        }
        return matches(given, viewer) ? Optional.of(new User("the viewer's token", false)) : Optional.empty();
    }

    /** Its time depends only on the length of what was given. */
    private static boolean matches(String given, @Nullable String token) {
        return token != null && MessageDigest.isEqual(given.getBytes(UTF_8), token.getBytes(UTF_8));
    }
}
