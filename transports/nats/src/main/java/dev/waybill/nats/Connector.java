package dev.waybill.nats;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Text;
import io.nats.client.AuthenticationException;
import io.nats.client.Connection;
import io.nats.client.ErrorListener;
import io.nats.client.Nats;
import io.nats.client.Options;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes one connection, and owns its socket and threads. */
final class Connector implements ErrorListener {
    private static final Logger LOG = System.getLogger(Connector.class.getName());
    private static final Duration LONGEST_ATTEMPT = Duration.ofSeconds(5);

    private static final Duration RENEWAL_MARGIN = Duration.ofSeconds(30);

    private final NatsSettings settings;
    private final Login login;
    private final @Nullable Instant renewAt;
    private final AtomicInteger first;

    private volatile @Nullable Connection connection;
    private final ClientThreads threads;
    private final Set<String> logged = ConcurrentHashMap.newKeySet();

    private final Set<Consumer<String>> errorListeners = ConcurrentHashMap.newKeySet();
    private final ClientHooks hooks = new ClientHooks();

    private volatile String host = "";
    private volatile @Nullable Throwable fault;
    private Runnable dropSocket = () -> {};
    private boolean closed;

    /** {@code first} is the index of the server to try first, which a transport's successive connections share. */
    Connector(NatsSettings settings, Login login, AtomicInteger first) {
        this.settings = settings;
        this.login = login;
        renewAt = login.expires() == null ? null : renewalBefore(login.expires());
        this.first = first;
        threads = new ClientThreads(settings.threads());
    }

    /**
     * Tries the servers in order. The previous server comes last, since it may be hanging and would cost a whole
     * attempt.
     */
    void connect() {
        List<String> problems = new ArrayList<>();
        boolean mayPass = false;
        List<InetSocketAddress> servers = settings.hosts();
        int start = first.get();
        for (int i = start; i < start + servers.size(); i++) {
            InetSocketAddress server = servers.get(i % servers.size());
            host = server.getHostString();
            String address = address(host, server.getPort());
            fault = null;
            try {
                connection = Nats.connect(options(address(forUri(host), server.getPort())));
                threads.forgetFailure();
                hooks.verify(login.tls() != null);
                first.set((i + 1) % servers.size());
                return;
            } catch (LinkageError e) {
                throw ClientHooks.unusable(Failures.summary(e));
            } catch (AuthenticationException e) {
                throw new MessagingException("NATS at " + address + " refused the credentials", e);
            } catch (IOException | RejectedExecutionException e) {
                Throwable reason = reason(e);
                problems.add(address + " (" + reason + ")");
                mayPass |= !isBadCertificate(reason);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new TransportUnavailableException("Interrupted while connecting to NATS", e);
            }
        }
        String message = "Cannot connect to NATS at " + String.join(" or ", problems);
        throw mayPass ? new TransportUnavailableException(message) : new MessagingException(message);
    }

    Connection connection() {
        return requireNonNull(connection);
    }

    Login login() {
        return login;
    }

    boolean isConnected() {
        return connection().getStatus() == Connection.Status.CONNECTED;
    }

    boolean isAlive() {
        return isConnected() && threads.areAlive();
    }

    ClientThreads threads() {
        return threads;
    }

    /** Whether the server has said that it is shutting down. */
    boolean isLameDuck() {
        return connection().getServerInfo().isLameDuckMode();
    }

    boolean expiresSoon() {
        return renewAt != null && Instant.now().isAfter(renewAt);
    }

    /** The name that the server's certificate must have. The client itself keeps only the resolved address. */
    String host() {
        return host;
    }

    /** Why the connection ended, as far as the client has said. */
    TransportUnavailableException loss() {
        Throwable cause = threads.failure() != null ? threads.failure() : fault;
        return new TransportUnavailableException(
                "The connection to NATS at " + host + " ended" + (cause == null ? "" : ": " + cause));
    }

    ClientHooks hooks() {
        return hooks;
    }

    /** The listeners of the server's {@code -ERR} lines. */
    Set<Consumer<String>> errorListeners() {
        return errorListeners;
    }

    synchronized void own(Runnable drop) {
        if (closed) {
            throw new IllegalStateException("The transport is closed");
        }
        dropSocket = drop;
    }

    void close(Duration grace) {
        Connection open = connection;
        boolean interrupted = Thread.interrupted();
        try {
            if (open != null) {
                try {
                    // The client takes a zero timeout as no limit.
                    if (grace.toMillis() > 0) {
                        open.flush(grace);
                    }
                } finally {
                    open.close();
                }
            }
        } catch (InterruptedException e) {
            interrupted = true;
        } catch (TimeoutException | IllegalStateException ignored) {
            // What was not written is lost with the connection, as the grace allows.
        } finally {
            endThreads();
            ServerCalls.restore(interrupted);
        }
    }

    private void endThreads() {
        synchronized (this) {
            closed = true;
            dropSocket.run();
        }
        threads.end();
    }

    @Override
    public void exceptionOccurred(Connection connection, Exception exception) {
        if (fault == null) {
            fault = exception instanceof ExecutionException ? exception.getCause() : exception;
        }
    }

    /** The server answers a forbidden publish with nothing but this, so it is the only clue to a timeout. */
    @Override
    public void errorOccurred(Connection connection, String error) {
        errorListeners.forEach(listener -> listener.accept(error));
        // Waybill works without these subscriptions.
        boolean optional = error.contains(ConsumerDeletions.SUBJECT)
                || error.contains("Subscription to \"" + RequestBalancer.ROOT);
        if (!optional && logged.size() < 10 && logged.add(error)) {
            LOG.log(Level.WARNING, "NATS at " + host + " reports: " + Text.line(error));
        }
    }

    private static Instant renewalBefore(Instant expiry) {
        Duration half = Duration.between(Instant.now(), expiry).dividedBy(2);
        return expiry.minus(half.compareTo(RENEWAL_MARGIN) < 0 ? half : RENEWAL_MARGIN);
    }

    private static String address(String host, int port) {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    /** The client takes only a URI, which has no room for a name such as Docker Compose's {@code shop_broker_1}. */
    private static String forUri(String host) throws UnknownHostException {
        try {
            var unused = new URI(null, host, null, null);
            return host;
        } catch (URISyntaxException e) {
            return InetAddress.getByName(host).getHostAddress();
        }
    }

    private Options options(String address) {
        Duration timeout = settings.connectTimeout();
        Options.Builder options = new Options.Builder()
                .server("nats://" + address)
                .connectionName("waybill-" + settings.name())
                .connectionTimeout(timeout.compareTo(LONGEST_ATTEMPT) < 0 ? timeout : LONGEST_ATTEMPT)
                .noReconnect()
                .reconnectBufferSize(0)
                .ignoreDiscoveredServers()
                // The client counts each flush as an unanswered ping, so silence is timed at the socket instead.
                .maxPingsOut(0)
                .pingInterval(settings.heartbeat().dividedBy(2))
                .socketReadTimeoutMillis(
                        (int) settings.heartbeat().multipliedBy(2).toMillis())
                // The core's windows bound what is sent, and a bound here would block senders.
                .maxMessagesInOutgoingQueue(0)
                // A delivery's line has an acknowledgement subject beyond the 4 KiB that its publisher may use.
                .maxControlLine(2 * Options.DEFAULT_MAX_CONTROL_LINE)
                .dontForceFlushOnRequest()
                .reportNoResponders()
                .useTimeoutException()
                .requestCleanupInterval(Duration.ofSeconds(1))
                .dataPortType(Sockets.Port.class.getName())
                .errorListener(this)
                .inboxPrefix(settings.replies().inboxPrefix())
                .sslContext(login.tls());
        threads.lendTo(options);
        login.credentials().accept(options);
        return options.build();
    }

    /** The client throws one exception for every failure, and tells the reason only to a callback. */
    private Throwable reason(Exception vague) {
        try {
            threads.awaitCallbacks();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException | RejectedExecutionException e) {
            vague.addSuppressed(e);
        }
        return requireNonNullElse(fault, vague);
    }

    private static boolean isBadCertificate(@Nullable Throwable failure) {
        return failure != null && (failure instanceof CertificateException || isBadCertificate(failure.getCause()));
    }
}
