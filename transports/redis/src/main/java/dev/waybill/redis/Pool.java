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
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.util.IOUtils;

/**
 * The connections that share one login. There is no limit, so that a lease renewal never waits for one.
 *
 * <p>Closing Jedis's {@code ConnectionPool} leaves borrowed connections open, and their callers blocked. It also replaces
 * a broken connection at once, so a failed call would wait for a new one before it throws.
 */
final class Pool {
    // Well short of the time after which servers and firewalls commonly drop an idle connection.
    private static final Duration LONGEST_IDLE = Duration.ofSeconds(20);
    private static final int TIMEOUTS_PER_WRITE = 6;

    private final RedisSettings settings;
    private final RedisSettings.Login login;
    private final int database;
    private final Map<HostAndPort, Deque<Connection>> idle = new ConcurrentHashMap<>();
    private final Set<Connection> lent = ConcurrentHashMap.newKeySet();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private volatile Consumer<Throwable> silence = cause -> {};
    private volatile boolean closed;

    Pool(RedisSettings settings, RedisSettings.Login login, int database) {
        this.settings = settings;
        this.login = login;
        this.database = database;
    }

    /** Says who is told when an answer does not come in time, since the other connections are then suspect too. */
    void onSilence(Consumer<Throwable> listener) {
        silence = listener;
    }

    /** A connection of the caller's own, which ends with the pool. */
    Connection connect(HostAndPort node) {
        Socket socket = new Socket();
        sockets.add(socket);
        try {
            if (closed) {
                throw new TransportUnavailableException("The connection to Redis has ended");
            }
            Connection connection = new Connection(socket, node, settings);
            connection.logIn(login, database);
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
        Deque<Connection> spare = idle.computeIfAbsent(node, unused -> new ConcurrentLinkedDeque<>());
        Connection used = spare.pollFirst();
        Connection connection = used == null ? connect(node) : used;
        try {
            lent.add(connection);
            connection.exchange(commands);
            lent.remove(connection);
            spare.addFirst(connection);
        } catch (RuntimeException | Error e) {
            // Part of a reply may be unread, which the next caller would take for its own.
            discard(connection.socket());
            lent.remove(connection);
            if (Failures.find(e, SocketTimeoutException.class).isPresent()) {
                silence.accept(e);
            }
            throw e;
        }
    }

    /** Ends connections that nobody uses, and those stuck in a write, for which a socket has no timeout. */
    void sweep() {
        for (Deque<Connection> spare : idle.values()) {
            for (Connection connection : List.copyOf(spare)) {
                if (connection.olderThan(LONGEST_IDLE) && spare.remove(connection)) {
                    discard(connection.socket());
                }
            }
        }
        Duration longestWrite = Duration.ofMillis(settings.timeoutMillis()).multipliedBy(TIMEOUTS_PER_WRITE);
        for (Connection connection : lent) {
            if (connection.isWriting() && connection.olderThan(longestWrite)) {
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
