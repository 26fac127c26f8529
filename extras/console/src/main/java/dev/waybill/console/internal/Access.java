package dev.waybill.console.internal;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.spi.Text;
import java.security.Principal;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides what one request may do. It asks for the login late, since Helidon authenticates only once a method has been matched. */
record Access(
        Tokens tokens,
        Function<String, @Nullable String> headers,
        Supplier<@Nullable Principal> login,
        Predicate<String> hasRole) {
    private static final String VIEWER = "waybill-viewer";
    private static final String OPERATOR = "waybill-operator";
    private static final String BEARER = "bearer ";

    /** Whether the request could get in, now or with a token. */
    boolean hasAWayIn() {
        return tokens.exist() || user().isPresent();
    }

    User viewer() {
        if (isCrossSite()) {
            throw new Problem(403, "The console takes no requests from other sites.");
        }
        return user().orElseThrow(() -> tokens.exist()
                ? new Problem(401, "The token is missing or wrong. Send it as 'Authorization: Bearer <token>'.")
                : new Problem(
                        403,
                        "The console is closed to you. It needs the role " + VIEWER + " or " + OPERATOR
                                + ", or a token that is set as waybill.console.token."));
    }

    User operator() {
        User user = viewer();
        if (!user.operator()) {
            throw new Problem(
                    403, "You may only look. A change needs the role " + OPERATOR + ", or the operator's token.");
        }
        // No form can send this type, which protects browsers that do not say where a request comes from.
        if (!header("Content-Type").toLowerCase(Locale.ROOT).startsWith("application/json")) {
            throw new Problem(415, "A change needs the header 'Content-Type: application/json'.");
        }
        return user;
    }

    private Optional<User> user() {
        String authorization = header("Authorization");
        Optional<User> holder = authorization.toLowerCase(Locale.ROOT).startsWith(BEARER)
                ? tokens.holderOf(authorization.substring(BEARER.length()).strip())
                : Optional.empty();
        Principal principal = login.get();
        if (principal == null) {
            return holder;
        }
        boolean operator =
                hasRole.test(OPERATOR) || holder.filter(User::operator).isPresent();
        return operator || hasRole.test(VIEWER) || holder.isPresent()
                ? Optional.of(new User(Text.line(principal.getName()), operator))
                : Optional.empty();
    }

    /** Browsers send Sec-Fetch-Site only over HTTPS and to loopback. Elsewhere the origin has to be this host. */
    private boolean isCrossSite() {
        String site = header("Sec-Fetch-Site");
        if (!site.isEmpty()) {
            return !site.equals("same-origin") && !site.equals("none");
        }
        String origin = header("Origin").replaceFirst("^https?://", "");
        return !origin.isEmpty()
                && !origin.equalsIgnoreCase(header("Host"))
                && !origin.equalsIgnoreCase(header("X-Forwarded-Host"));
    }

    private String header(String name) {
        return requireNonNullElse(headers.apply(name), "").strip();
    }
}
