package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.AMQConnection;
import com.rabbitmq.client.impl.Frame;
import com.rabbitmq.client.impl.SocketFrameHandler;
import dev.waybill.MessagingException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/**
 * The transport uses the client's {@code impl} package, which changes between minor versions, and an application's
 * dependency management can bring any of them. A version that has all that is used is accepted, and any other refused.
 */
final class ClientCompatibility {
    static final String TESTED_VERSION = "5.38.0";

    private ClientCompatibility() {}

    /** Throws unless the client has every internal member that the transport overrides or calls. */
    static void check() {
        try {
            for (Method override : AmqpSocket.class.getDeclaredMethods()) {
                if (Modifier.isPublic(override.getModifiers())) {
                    var unused = SocketFrameHandler.class.getMethod(override.getName(), override.getParameterTypes());
                }
            }
            var unusedFactory = ConnectionFactory.class.getDeclaredMethod("createFrameHandlerFactory");
            var unusedShutdown = AMQConnection.class.getMethod("handleIoError", Throwable.class);
            var unusedSize = Publication.frameSize(new BasicProperties());
        } catch (NoSuchMethodException | LinkageError e) {
            throw unsupported(e.toString(), e);
        }
    }

    /** {@link HeaderRepair} changes a payload in place, which would do nothing to a copy. */
    @SuppressWarnings("IdentityBinaryExpression")
    static boolean sharesPayload(Frame frame) {
        return frame.getPayload() == frame.getPayload();
    }

    static MessagingException unsupported(String problem, @Nullable Throwable cause) {
        return new MessagingException(
                "The RabbitMQ transport cannot use version " + versionFound() + " of com.rabbitmq:amqp-client ("
                        + problem + "). Use version " + TESTED_VERSION
                        + ": set it in your build's dependency management, ahead of any BOM that sets another",
                cause);
    }

    /** What the client tells the broker. */
    static String versionFound() {
        try {
            return String.valueOf(new ConnectionFactory().getClientProperties().get("version"));
        } catch (LinkageError e) {
            return String.valueOf(ConnectionFactory.class.getPackage().getImplementationVersion());
        }
    }
}
