package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.NatsServer;
import io.nats.client.Connection;
import io.nats.client.ErrorListener;
import io.nats.client.Nats;
import io.nats.client.Options;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** A plain NATS client. */
final class Bare {
    private Bare() {}

    interface Work<T> {
        T with(Connection connection) throws Exception;
    }

    /** Does the work on a connection of its own, and returns when the server has read all that it sent. */
    static <T> T on(NatsServer server, Work<T> work) {
        Options options = Options.builder()
                .server(server.url())
                .noReconnect()
                .connectionTimeout(Duration.ofSeconds(10))
                .errorListener(new ErrorListener() {})
                .build();
        return ServerCalls.call("serve a plain client", () -> {
            Connection connection = Nats.connect(options);
            try {
                T result = work.with(connection);
                connection.flush(ServerCalls.TIMEOUT);
                return result;
            } finally {
                connection.close();
            }
        });
    }

    /** Waybill's own client, not yet open. */
    static NatsClient client(int port) {
        return new NatsClient(
                new NatsSettings(
                        "test",
                        List.of(InetSocketAddress.createUnresolved(Loopback.HOST, port)),
                        () -> new Login(options -> {}, null, null),
                        new ReplySubjects("_INBOX", List.of()),
                        null,
                        Rig.PATIENCE,
                        Rig.PATIENCE,
                        Thread::new),
                new AtomicInteger());
    }

    static void publish(NatsServer server, String subject, String body) {
        on(server, connection -> {
            connection.publish(subject, body.getBytes(UTF_8));
            return subject;
        });
    }
}
