package dev.waybill.redis;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Failures;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.util.IOUtils;

/**
 * The connections that share one login. There is no limit, so that a lease renewal never waits for one.
 *
 * <p>Closing Jedis's {@code ConnectionPool} leaves borrowed connections open, and their callers blocked. It also replaces
 * a broken connection at once, so a failed call would wait for a new one before it throws.
 */
final class ConnectionPool {
    // Well short of the time after which servers and firewalls commonly drop an idle connection.
    private static final Duration MAX_IDLE = Duration.ofSeconds(20);
    private static final int TIMEOUTS_PER_WRITE = 6;

    private final RedisSettings settings;
    private final Function<RedisSettings.Secrets, RedisSettings.Login> login;
    private final int database;
    private final Map<HostAndPort, Deque<RedisConnection>> idle = new ConcurrentHashMap<>();
    private final Set<RedisConnection> borrowed = ConcurrentHashMap.newKeySet();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile Consumer<Throwable> timeoutListener = cause -> {};
    private volatile boolean closed;

    ConnectionPool(RedisSettings settings, Function<RedisSettings.Secrets, RedisSettings.Login> login, int database) {
        this.settings = settings;
        this.login = login;
        this.database = database;
    }

    /** Sets who is told when a reply times out, since the other connections are then probably dead too. */
    void onTimeout(Consumer<Throwable> listener) {
        timeoutListener = listener;
    }

    /** Opens a connection that is not shared, but is closed with the pool. */
    RedisConnection connect(HostAndPort node) {
        RedisSettings.Secrets secrets = settings.secrets().get();
        Socket socket = new Socket();
        sockets.add(socket);
        try {
            if (closed) {
                throw new TransportUnavailableException("The connection to Redis has ended");
            }
            RedisConnection connection = new RedisConnection(socket, node, settings, secrets.tls());
            connection.logIn(login.apply(secrets), database);
            return connection;
        } catch (RuntimeException | Error e) {
            discard(socket);
            throw e;
        }
    }

    @Nullable
    Object call(HostAndPort node, Command command) {
        exchange(node, List.of(command));
        return command.reply();
    }

    /** Runs the commands as one pipeline. If it throws, any of them may have run. */
    void exchange(HostAndPort node, List<Command> commands) {
        Deque<RedisConnection> available = idle.computeIfAbsent(node, unused -> new ConcurrentLinkedDeque<>());
        RedisConnection reused = available.pollFirst();
        RedisConnection connection = reused == null ? connect(node) : reused;
        try {
            borrowed.add(connection);
            connection.exchange(commands);
            borrowed.remove(connection);
            available.addFirst(connection);
        } catch (RuntimeException | Error e) {
            // Part of a reply may be unread, which the next caller would take for its own.
            discard(connection.socket());
            borrowed.remove(connection);
            if (Failures.find(e, SocketTimeoutException.class).isPresent()) {
                timeoutListener.accept(e);
            }
            throw e;
        }
    }

    /** Closes idle connections, and those that are stuck in a write, since a socket has no write timeout. */
    void closeIdleAndStuck() {
        for (Deque<RedisConnection> available : idle.values()) {
            for (RedisConnection connection : List.copyOf(available)) {
                if (connection.lastWriteOlderThan(MAX_IDLE) && available.remove(connection)) {
                    discard(connection.socket());
                }
            }
        }
        Duration writeTimeout = Duration.ofMillis(settings.timeoutMillis()).multipliedBy(TIMEOUTS_PER_WRITE);
        for (RedisConnection connection : borrowed) {
            if (connection.isWriting() && connection.lastWriteOlderThan(writeTimeout)) {
                discard(connection.socket());
            }
        }
    }

    void close() {
        closed = true;
        sockets.forEach(this::discard);
    }

    private void discard(Socket socket) {
        IOUtils.closeQuietly(socket);
        sockets.remove(socket);
    }
}
