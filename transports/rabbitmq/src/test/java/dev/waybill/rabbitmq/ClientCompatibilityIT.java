package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import dev.waybill.MessagingException;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportFactory;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the transport assumes of the client's internals, and what it says when a version breaks that. */
class ClientCompatibilityIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void theVersionThatErrorsRecommendIsTheOneThatIsTested() {
        assertThat(ClientCompatibility.versionFound()).isEqualTo(ClientCompatibility.TESTED_VERSION);
    }

    @Test
    void anOlderClientIsRefusedWithBothVersionsAndTheFix() throws Exception {
        URL[] path = {
            Path.of("target/old-client/amqp-client-5.20.0.jar").toUri().toURL(),
            RabbitTransportFactory.class.getProtectionDomain().getCodeSource().getLocation()
        };
        try (URLClassLoader loader = new URLClassLoader(path, new WithoutRabbit())) {
            TransportFactory factory = loader.loadClass(RabbitTransportFactory.class.getName())
                    .asSubclass(TransportFactory.class)
                    .getConstructor()
                    .newInstance();
            Supplier<Transport> connector = factory.configure(new Settings(rig.server.url()));

            assertThatThrownBy(() -> rig.open(connector))
                    .isExactlyInstanceOf(MessagingException.class)
                    .hasMessageContainingAll(
                            "version 5.20.0",
                            "Use version " + ClientCompatibility.TESTED_VERSION,
                            "dependency management");
        }
    }

    @Test
    void aLinkageErrorWhileOpeningIsExplained() {
        Settings settings = new Settings(rig.server.url());
        settings.nextThread.set(new NoSuchMethodError("gone"));

        assertThatThrownBy(() -> rig.open(settings))
                .isExactlyInstanceOf(MessagingException.class)
                .hasMessageContainingAll("gone", "Use version");
    }

    @Test
    void overridesThatTheClientNeverCalledAreNamed() throws Exception {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), rig.server.port())) {
            assertThatThrownBy(new AmqpSocket(socket, socket)::checkOverridesCalled)
                    .hasMessageContainingAll("READ_FRAME", "WRITE_FRAME", "FLUSH", "SET_FRAME_MAX", "Use version");
        }
    }

    @Test
    void aBatchTakesOneWrite() throws Exception {
        AmqpConnection connection = rig.connect();
        Channel channel = connection.channel();
        int before = rig.sockets.get(0).writes.get();

        connection.batch(() -> {
            for (int i = 0; i < 10; i++) {
                channel.basicPublish("", "", null, new byte[0]);
            }
        });

        assertThat(rig.sockets.get(0).writes).hasValue(before + 1);
    }

    @Test
    void deliveriesRunOnTheThreadThatReadsTheSocket() throws Exception {
        Channel channel = rig.connect().channel();
        String queue = channel.queueDeclare().getQueue();
        CompletableFuture<Thread> delivering = new CompletableFuture<>();
        CompletableFuture<Thread> confirming = new CompletableFuture<>();
        channel.basicConsume(queue, true, (tag, message) -> delivering.complete(Thread.currentThread()), tag -> {});
        channel.addConfirmListener(
                (tag, multiple) -> confirming.complete(Thread.currentThread()), (tag, multiple) -> {});
        channel.confirmSelect();

        channel.basicPublish("", queue, null, new byte[0]);

        assertThat(delivering)
                .succeedsWithin(Rig.PATIENCE)
                .isSameAs(assertThat(confirming).succeedsWithin(Rig.PATIENCE).actual());
    }

    /** The test's class path, without the client and the transport. */
    private static final class WithoutRabbit extends ClassLoader {
        WithoutRabbit() {
            super(ClientCompatibilityIT.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.contains("rabbitmq")) {
                throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
        }

        @Override
        public URL getResource(String name) {
            return name.contains("rabbitmq") ? null : super.getResource(name);
        }
    }
}
