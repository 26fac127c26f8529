package dev.waybill.rabbitmq;

import com.rabbitmq.client.impl.CredentialsProvider;
import com.rabbitmq.client.impl.CredentialsRefreshService;
import com.rabbitmq.client.impl.DefaultCredentialsRefreshService;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One connection's login, whose secret the client replaces on the open connection before it expires. */
final class RefreshingLogin implements CredentialsProvider {
    /** The client counts in whole seconds, and would spin on less. */
    private static final Duration MIN_DELAY = Duration.ofSeconds(1);

    private static final Duration MAX_DELAY = Duration.ofHours(1);

    private final Supplier<Login> logins;
    /** A secret that seems expired when the broker accepts it shows that the clocks differ. */
    private final boolean trustsExpiry;

    private volatile Login login;
    private volatile boolean userChanged;

    RefreshingLogin(Login first, Supplier<Login> logins) {
        this.login = first;
        this.logins = logins;
        this.trustsExpiry = !hasExpired(first);
    }

    /** Refreshes at half the time that is left, since a provider may keep its token until shortly before the end. */
    static CredentialsRefreshService service(ScheduledExecutorService scheduler) {
        return new DefaultCredentialsRefreshService(scheduler, RefreshingLogin::delay, null);
    }

    /** Whether the connection must be replaced. RabbitMQ 3.10 keeps it open after the expiry, and refuses its commands. */
    boolean hasLapsed() {
        return userChanged || (trustsExpiry && hasExpired(login));
    }

    @Override
    public String getUsername() {
        return login.username();
    }

    @Override
    public String getPassword() {
        return login.password();
    }

    @Override
    public @Nullable Duration getTimeBeforeExpiration() {
        Instant expires = login.expires();
        return expires == null ? null : Duration.between(Instant.now(), expires);
    }

    @Override
    public void refresh() {
        Login next = logins.get();
        if (next.username().equals(login.username())) {
            login = next;
        } else {
            userChanged = true;
        }
    }

    private static Duration delay(@Nullable Duration left) {
        Duration half = left == null ? MAX_DELAY : left.dividedBy(2);
        return half.compareTo(MIN_DELAY) < 0 ? MIN_DELAY : half.compareTo(MAX_DELAY) > 0 ? MAX_DELAY : half;
    }

    private static boolean hasExpired(Login login) {
        Instant expires = login.expires();
        return expires != null && expires.isBefore(Instant.now());
    }
}
