package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.FrameHandlerFactory;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Failures;
import dev.waybill.spi.TlsSockets;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Opens connections, and keeps their sockets so that it can close them even during a handshake. */
final class Connector {
    private static final int MAX_STEP_MILLIS = 10_000;
    private static final int COMMAND_TIMEOUT_MILLIS = 60_000;

    private final RabbitSettings settings;
    private final BackgroundTasks tasks;
    private final List<Address> addresses;
    private final AtomicReference<@Nullable Address> lastUsed;
    private final int stepMillis;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private @Nullable Login login;
    private volatile boolean closed;
    private volatile @Nullable Connector next;

    /** {@code lastUsed} is the previous connection's address. It is tried last, since that node may be frozen. */
    Connector(RabbitSettings settings, BackgroundTasks tasks, AtomicReference<@Nullable Address> lastUsed) {
        this.lastUsed = lastUsed;
        this.settings = settings;
        this.tasks = tasks;
        this.addresses = new ArrayList<>(settings.url().addresses());
        Collections.rotate(addresses, -(addresses.indexOf(lastUsed.get()) + 1));
        // An address that does not answer must leave time to try the others.
        long share = settings.connectTimeout().toMillis() / (addresses.size() + 1);
        this.stepMillis = (int) Math.max(250, Math.min(MAX_STEP_MILLIS, share));
    }

    /** Tries each address in turn. A second call starts with the one that answered the first, and has the same login. */
    AmqpConnection connect(String purpose) {
        Login current = login == null ? settings.logins().get() : login;
        login = current;
        List<MessagingException> failures = new ArrayList<>();
        for (int i = 0; i < addresses.size(); i++) {
            Address address = addresses.get(i);
            Socket socket = settings.sockets().get();
            try {
                AmqpConnection connection = connect(socket, address, current, purpose);
                Collections.rotate(addresses, -i);
                lastUsed.set(address);
                return connection;
            } catch (IOException | TimeoutException | ShutdownSignalException e) {
                AmqpSocket.closeQuietly(socket);
                failures.add(explain(address, current, e));
            }
        }
        String message = failures.stream().map(Throwable::getMessage).collect(Collectors.joining("; "));
        Throwable cause = failures.get(0).getCause();
        throw failures.stream().allMatch(TransportUnavailableException.class::isInstance)
                ? new TransportUnavailableException(message, cause)
                : new MessagingException(message, cause);
    }

    /** A connector that starts with the node that would replace this one's. Closing this one's sockets closes its too. */
    Connector toNextNode() {
        Connector other = new Connector(settings, tasks, new AtomicReference<>(lastUsed.get()));
        next = other;
        if (closed) {
            other.closeSockets();
        }
        return other;
    }

    /** Closes every socket, present and future, which unblocks whoever uses one. */
    void closeSockets() {
        closed = true;
        sockets.forEach(AmqpSocket::closeQuietly);
        Optional.ofNullable(next).ifPresent(Connector::closeSockets);
    }

    private AmqpConnection connect(Socket socket, Address address, Login first, String purpose)
            throws IOException, TimeoutException {
        sockets.add(socket);
        if (closed) {
            throw new SocketException("the transport is closed");
        }
        socket.setTcpNoDelay(true);
        socket.connect(new InetSocketAddress(address.getHost(), address.getPort()), stepMillis);
        socket.setSoTimeout(stepMillis);
        SSLContext tls = first.tls();
        AmqpSocket amqpSocket = new AmqpSocket(
                tls == null ? socket : TlsSockets.secure(tls, socket, address.getHost(), address.getPort()), socket);
        String name = "waybill " + settings.name() + " " + purpose;
        RefreshingLogin refreshing = new RefreshingLogin(first, settings.logins());
        Connection connection =
                factory(amqpSocket, refreshing).newConnection(new InlineExecutor(), () -> List.of(address), name);
        amqpSocket.checkOverridesCalled();
        return new AmqpConnection(connection, amqpSocket, refreshing);
    }

    private ConnectionFactory factory(AmqpSocket amqpSocket, RefreshingLogin refreshing) {
        ConnectionFactory factory = new ConnectionFactory() {
            @Override
            protected synchronized FrameHandlerFactory createFrameHandlerFactory() {
                return (address, name) -> amqpSocket;
            }
        };
        // A socket of the client's own would carry the password without TLS.
        factory.setSocketConfigurator(own -> {
            throw ClientCompatibility.unsupported("it opens a socket of its own", null);
        });
        factory.setCredentialsProvider(refreshing);
        factory.setCredentialsRefreshService(RefreshingLogin.service(tasks.scheduler()));
        factory.setVirtualHost(settings.url().virtualHost());
        factory.setAutomaticRecoveryEnabled(false);
        factory.setRequestedHeartbeat(settings.heartbeatSeconds());
        // The client gives each step of the handshake half of this.
        factory.setHandshakeTimeout(2 * stepMillis);
        factory.setChannelRpcTimeout(COMMAND_TIMEOUT_MILLIS);
        // A body over the client's own limit would break the connection, again at each redelivery.
        factory.setMaxInboundMessageBodySize(Integer.MAX_VALUE);
        factory.setThreadFactory(tasks.threads());
        factory.setExceptionHandler(new CallbackFailureHandler(amqpSocket));
        return factory;
    }

    private MessagingException explain(Address address, Login refused, Exception e) {
        String broker = "RabbitMQ at " + address;
        if (e instanceof AuthenticationFailureException) {
            return new MessagingException(
                    broker + " refused the credentials of user '"
                            + refused.username()
                            + "'. Correct them in the URL, in the transport's username and password keys, or in its"
                            + " credentials-provider",
                    e);
        }
        if (AmqpErrors.replyCode(e) == AMQP.NOT_ALLOWED) {
            return new MessagingException(
                    broker + " refused the virtual host '" + settings.url().virtualHost() + "' ("
                            + AmqpErrors.describe(e)
                            + "). Create it and give the user access, or correct the URL's path",
                    e);
        }
        // A restarting broker cuts the handshake short, which is no fault of the TLS settings.
        boolean cutShort = Failures.causes(e).stream()
                .anyMatch(cause -> cause instanceof EOFException
                        || cause instanceof SocketException
                        || cause instanceof SocketTimeoutException);
        Optional<SSLException> tls = Failures.find(e, SSLException.class);
        if (tls.isPresent() && !cutShort) {
            return new MessagingException(
                    "TLS with " + broker + " failed (" + tls.get().getMessage()
                            + "). The port must speak TLS, with a certificate that names this host and that tls.trust-store"
                            + " trusts; a broker that asks for a client certificate needs tls.key-store",
                    e);
        }
        return AmqpErrors.unavailable("Cannot connect to " + broker, e);
    }
}
