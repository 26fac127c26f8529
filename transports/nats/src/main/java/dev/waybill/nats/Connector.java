package dev.waybill.nats;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Failures;
import dev.waybill.spi.JoinableThreads;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one connection, and owns its socket and every thread of the client, so that closing can end them all. */
final class Connector implements ErrorListener {
    private static final Logger LOG = System.getLogger(Connector.class.getName());
    private static final Duration LONGEST_ATTEMPT = Duration.ofSeconds(5);

    private final NatsSettings settings;
    private final AtomicInteger first;
    private final JoinableThreads threads;
    private final Set<String> logged = ConcurrentHashMap.newKeySet();
    private final ExecutorService workers;
    private final ExecutorService callbacks;
    private final ScheduledExecutorService timer;
    private final Set<Consumer<String>> errorListeners = ConcurrentHashMap.newKeySet();
    private final ClientHooks hooks = new ClientHooks();
    private volatile boolean threadFailed;
    private volatile String host = "";
    private volatile @Nullable Throwable fault;
    private Runnable dropSocket = () -> {};
    private boolean closed;

    /** {@code first} is the index of the server to try first, which a transport's successive connections share. */
    Connector(NatsSettings settings, ThreadFactory factory, AtomicInteger first) {
        this.settings = settings;
        this.first = first;
        threads = new JoinableThreads(factory);
        workers = new WatchedPool();
        callbacks = Executors.newSingleThreadExecutor(threads);
        timer = Executors.newSingleThreadScheduledExecutor(threads);
    }

    /**
     * Tries the servers in order. The previous server comes last, since it may be hanging and would cost a whole
     * attempt.
     */
    Connection connect() {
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
                Connection connection = Nats.connect(options(address(forUri(host), server.getPort())));
                // An attempt on an earlier server may have failed in the same pool.
                threadFailed = false;
                hooks.verify(settings.tls() != null);
                first.set((i + 1) % servers.size());
                return connection;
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

    /** The name that the server's certificate must have. The client itself keeps only the resolved address. */
    String host() {
        return host;
    }

    /** Why the connection ended, as far as the client has said. */
    TransportUnavailableException loss() {
        return new TransportUnavailableException(
                "The connection to NATS at " + host + " ended" + (fault == null ? "" : ": " + fault));
    }

    ClientHooks hooks() {
        return hooks;
    }

    /** Whether an error has ended the client's reader, its writer or a dispatcher. The client does not notice that. */
    boolean hasLostAThread() {
        return threadFailed;
    }

    /** The listeners of the server's {@code -ERR} lines. */
    Set<Consumer<String>> errorListeners() {
        return errorListeners;
    }

    /** Returns once the client's callbacks so far have run. */
    void awaitCallbacks() throws InterruptedException, ExecutionException, TimeoutException {
        callbacks.submit(() -> {}).get(ServerCalls.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    }

    /** Runs a task that may block. If it throws, the connection counts as lost. */
    void inBackground(Runnable task) {
        var unused = workers.submit(task);
    }

    ScheduledFuture<?> repeat(Duration pause, Runnable task) {
        return timer.scheduleWithFixedDelay(task, pause.toNanos(), pause.toNanos(), TimeUnit.NANOSECONDS);
    }

    synchronized void own(Runnable drop) {
        if (closed) {
            throw new IllegalStateException("The transport is closed");
        }
        dropSocket = drop;
    }

    void close() {
        synchronized (this) {
            closed = true;
            dropSocket.run();
        }
        Stream.of(workers, callbacks, timer).forEach(ExecutorService::shutdownNow);
        threads.join();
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
        if (logged.size() < 10 && logged.add(error)) {
            LOG.log(Level.WARNING, "NATS at " + host + " reports: " + Text.line(error));
        }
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
                .executor(workers)
                .connectExecutor(workers)
                .readerExecutor(workers)
                .writerExecutor(workers)
                .callbackExecutor(callbacks)
                .scheduledExecutor(timer)
                .sslContext(settings.tls());
        settings.login().accept(options);
        return options.build();
    }

    /** The client throws one exception for every failure, and tells the reason only to a callback. */
    private Throwable reason(Exception vague) {
        try {
            awaitCallbacks();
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

    /** The client submits its loops, so whatever ends one stays in a future that nobody reads. */
    private final class WatchedPool extends ThreadPoolExecutor {
        WatchedPool() {
            super(0, Integer.MAX_VALUE, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), threads);
        }

        @Override
        protected void afterExecute(Runnable task, @Nullable Throwable thrown) {
            try {
                if (task instanceof Future<?> ended && ended.isDone() && !ended.isCancelled()) {
                    ended.get();
                }
            } catch (ExecutionException | Error e) {
                threadFailed = true;
                fault = requireNonNullElse(e.getCause(), e);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
