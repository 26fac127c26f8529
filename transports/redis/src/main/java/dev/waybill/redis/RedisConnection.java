package dev.waybill.redis;

import static redis.clients.jedis.Protocol.Command.HELLO;
import static redis.clients.jedis.Protocol.Command.SELECT;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Failures;
import dev.waybill.spi.TlsSockets;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * One socket, on which Jedis encodes commands and parses replies. One thread writes at a time, and one reads.
 *
 * <p>Jedis's own {@code Connection} builds each reply whole unless its experimental {@code protocolRead} is overridden, so
 * it cannot keep a read within {@code max-buffered}. It also reconnects in {@code sendCommand}, and only a JVM-wide
 * property sets the size of its buffers.
 */
final class RedisConnection {
    private static final int BUFFER_BYTES = 64 * 1024;
    private static final Set<String> LOGIN_ERRORS = Set.of("WRONGPASS", "NOAUTH", "DENIED");

    private final HostAndPort node;
    private final Socket socket;
    private final int timeoutMillis;
    private final ReplyStream in;
    private final RedisOutputStream out;
    private volatile long lastWriteAt = System.nanoTime();
    private volatile boolean writing;

    /** Connects the socket. The caller supplies it, so that closing it can also abort the connect or the TLS handshake. */
    RedisConnection(Socket socket, HostAndPort node, RedisSettings settings, @Nullable SSLContext tls) {
        this.node = node;
        this.socket = socket;
        this.timeoutMillis = settings.timeoutMillis();
        try {
            socket.setTcpNoDelay(true);
            socket.connect(new InetSocketAddress(node.getHost(), node.getPort()), settings.connectMillis());
            socket.setSoTimeout(timeoutMillis);
            Socket stream = tls == null ? socket : TlsSockets.secure(tls, socket, node.getHost(), node.getPort());
            in = new ReplyStream(stream.getInputStream(), BUFFER_BYTES);
            out = new RedisOutputStream(stream.getOutputStream(), BUFFER_BYTES);
        } catch (IOException e) {
            if (Failures.find(e, CertificateException.class).isPresent()) {
                throw new MessagingException(
                        "The certificate of Redis at " + node + " was refused: " + e.getMessage()
                                + "; check the host name and tls.trust-store",
                        e);
            }
            throw connectionFailure(e);
        }
    }

    void logIn(RedisSettings.Login login, int database) {
        Command hello = Command.of(HELLO, 2);
        if (!login.isAnonymous()) {
            hello.add("AUTH", login.username().isEmpty() ? "default" : login.username(), login.password());
        }
        exchange(List.of(hello));
        JedisDataException error = hello.error();
        if (error != null) {
            // Only the code is shown, since the error for an unknown command would quote the password.
            String code = Replies.code(error);
            String problem = "Redis at " + node + " refused the login with " + code;
            throw LOGIN_ERRORS.contains(code)
                    ? new MessagingException(problem + "; check the username and password")
                    : new TransportUnavailableException(problem + "; it may have too many clients, or predate 7.0");
        }
        if (database != 0) {
            Command select = Command.of(SELECT, database);
            exchange(List.of(select));
            select.reply();
        }
    }

    /** Runs the commands as one pipeline. */
    void exchange(List<Command> commands) {
        write(commands);
        for (Command command : commands) {
            read(command);
        }
    }

    void write(List<Command> commands) {
        lastWriteAt = System.nanoTime();
        writing = true;
        try {
            for (Command command : commands) {
                Protocol.sendCommand(out, command.arguments());
            }
            out.flush();
        } catch (IOException | JedisConnectionException e) {
            throw connectionFailure(e);
        } finally {
            writing = false;
        }
    }

    void read(Command command) {
        try {
            command.read(in);
        } catch (JedisConnectionException e) {
            throw connectionFailure(e);
        }
    }

    /** Whether anything arrives within the time. It consumes nothing. */
    boolean awaitInput(int millis) {
        try {
            socket.setSoTimeout(millis);
            try {
                in.peekType();
                return true;
            } finally {
                socket.setSoTimeout(timeoutMillis);
            }
        } catch (IOException | JedisConnectionException e) {
            if (Failures.find(e, SocketTimeoutException.class).isPresent()) {
                return false;
            }
            throw connectionFailure(e);
        }
    }

    boolean lastWriteOlderThan(Duration age) {
        return System.nanoTime() - lastWriteAt > age.toNanos();
    }

    boolean isWriting() {
        return writing;
    }

    Socket socket() {
        return socket;
    }

    private TransportUnavailableException connectionFailure(Exception cause) {
        return new TransportUnavailableException(
                "The connection to Redis at " + node + " failed: " + cause.getMessage(), cause);
    }
}
