package dev.waybill.rabbitmq;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.AMQConnection;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One AMQP connection. */
final class AmqpConnection {
    private final Connection connection;
    private final AmqpSocket socket;
    private final RefreshingLogin login;
    private final BrokerVersion version;
    private final ReentrantLock writing = new ReentrantLock();
    private volatile boolean blocked;

    AmqpConnection(Connection connection, AmqpSocket socket, RefreshingLogin login) {
        this.connection = connection;
        this.socket = socket;
        this.login = login;
        this.version = BrokerVersion.of(connection);
        connection.addBlockedListener(reason -> blocked = true, () -> blocked = false);
    }

    BrokerVersion version() {
        return version;
    }

    Duration heartbeat() {
        return Duration.ofSeconds(connection.getHeartbeat());
    }

    boolean hasLapsedLogin() {
        return login.hasLapsed();
    }

    Channel channel() throws IOException {
        return connection.openChannel().orElseThrow(() -> new IOException("the connection has no free channel"));
    }

    /** Runs commands on a channel of their own, because the broker closes a channel on which it refuses one. */
    <T> T onTemporaryChannel(Commands<T> commands) throws IOException {
        Channel channel = channel();
        try {
            return commands.run(channel);
        } finally {
            close(channel);
        }
    }

    void batch(AmqpSocket.Writes writes) throws IOException {
        writing.lock();
        try {
            socket.batch(writes);
        } finally {
            writing.unlock();
        }
    }

    /**
     * Runs the attempt with the write lock held. Returns false at once if the lock is taken or the connection is
     * blocked.
     */
    boolean tryExclusively(BooleanSupplier attempt) {
        if (blocked || !connection.isOpen() || !writing.tryLock()) {
            return false;
        }
        try {
            return attempt.getAsBoolean();
        } finally {
            writing.unlock();
        }
    }

    /** The most bytes that a message's properties and headers can take. */
    int frameMax() {
        return connection.getFrameMax() == 0 ? Integer.MAX_VALUE : connection.getFrameMax();
    }

    /** False once closed, and while an alarm keeps the broker from reading. */
    boolean isWritable() {
        return !blocked && isAlive();
    }

    /** The client's own state is not enough: an Error can end its reader before that has recorded the loss. */
    boolean isAlive() {
        return connection.isOpen() && socket.isOpen() && socket.isReaderAlive();
    }

    /** Ends the connection at once. Its reader then fails every channel. */
    void fail(Throwable cause) {
        socket.fail(cause);
    }

    void onLoss(Consumer<Throwable> action) {
        connection.addShutdownListener(signal -> {
            // The signal is null if the client's own shutdown failed half-way. It has a reason if the broker gave one.
            boolean explained = signal != null && (signal.getReason() != null || socket.failure() == null);
            Throwable cause = explained ? signal : socket.failure();
            action.accept(cause == null ? new SocketException("the socket is closed") : cause);
        });
    }

    /** Does what a reader that died may have left undone: fails the channels and their calls, and stops the heartbeat. */
    void finishShutdown(Throwable cause) {
        if (!socket.isReaderAlive()) {
            ((AMQConnection) connection).handleIoError(cause);
        }
    }

    /** Closes the connection by AMQP's handshake. It blocks until the broker answers or the socket is closed. */
    void close() {
        if (isWritable()) {
            connection.abort();
        }
    }

    static void close(Channel channel) {
        try {
            if (channel.isOpen()) {
                channel.abort();
            }
        } catch (IOException | ShutdownSignalException ignored) {
            // The connection has closed, and the channel with it.
        }
    }

    interface Commands<T> {
        T run(Channel channel) throws IOException;
    }
}
