package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static redis.clients.jedis.Protocol.Command.ECHO;
import static redis.clients.jedis.Protocol.Command.TIME;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.MonitoredTransport;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.spi.WireMessage;
import dev.waybill.tck.broker.RedisServer;
import dev.waybill.tck.stub.LossListener;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** What an {@link Error} does to the transport's threads and connections. */
class ErrorsIT {
    private final Error error = new OutOfMemoryError("on purpose");

    @RegisterExtension
    final Rig rig = new Rig();

    private RedisServer server;
    private Jedis bare;

    @BeforeEach
    void start() {
        server = rig.server();
        bare = rig.client(server);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTransportIsAliveUntilItsConnectionEnds(boolean streams) {
        RedisClient redis = new RedisClient(rig.settings(server.port(), Thread::new));
        Transport transport = rig.open(
                streams ? new StreamsTransport(redis, new StorageCheck(true, false)) : new PubSubTransport(redis),
                new LossListener(rig.lost));
        assertThat(isAlive(transport)).isTrue();

        server.kill();

        assertThat(rig.lost).succeedsWithin(Rig.PATIENCE);
        assertThat(isAlive(transport)).isFalse();
    }

    @Test
    void anErrorWhileReportingAnErrorStillEndsTheTransportAndItsReads() {
        Transport transport = pubSub(Thread::new, new FailingListener());
        String inbox = bare.pubsubChannels().get(0);
        Source source = transport.source(Rig.queue(Rig.GROUP, Rig.PATIENCE, 1 << 20));

        bare.publish(inbox, "WAYBILL/1\nwaybill-correlation-id:1\n\n");

        assertThatThrownBy(() -> source.read(1, Rig.PATIENCE)).isInstanceOf(TransportUnavailableException.class);
        assertThat(isAlive(transport)).isFalse();
        awaitNoOtherClient();
        eventually().until(() -> rig.threads.stream().noneMatch(Thread::isAlive));
    }

    @Test
    void aThreadThatEndsWithoutReportingIsNoticed() {
        AtomicInteger made = new AtomicInteger();
        // Opening needs the first thread, which reads the subscriptions.
        ThreadFactory secondDoesNothing = task -> new Thread(made.incrementAndGet() == 2 ? () -> {} : task);

        Transport transport = pubSub(secondDoesNothing, new LossListener(rig.lost));

        eventually().until(() -> !isAlive(transport));
    }

    @Test
    void aConnectionWithHalfAReplyUnreadIsClosedAndNotReused() {
        RedisClient redis = new RedisClient(rig.settings(server.port(), Thread::new));
        rig.own(redis::close);
        redis.topology().discover();
        Command halfRead = Command.of(TIME).readBy(in -> {
            in.readArrayLength();
            throw error;
        });

        assertThatThrownBy(() -> redis.call(halfRead)).isSameAs(error);

        awaitNoOtherClient();
        assertThat(Replies.text(redis.call(Command.of(ECHO, "mine")))).isEqualTo("mine");
    }

    @Test
    void anErrorWhileSubscribingEndsTheConnectionAndHoldsNoLock() {
        RedisSettings settings = rig.settings(server.port(), Thread::new);
        FailingSocket socket = rig.own(new FailingSocket());
        Subscriber subscriber = new Subscriber(
                new RedisConnection(socket, settings.hosts().get(0), settings, null), settings.timeoutMillis());

        assertThatThrownBy(() -> subscriber.subscribe("first", message -> {})).isSameAs(error);

        // Left open, it would give each later reply to the command before its own.
        assertThat(socket.isClosed()).isTrue();
        assertThat(CompletableFuture.runAsync(
                        () -> subscriber.subscribe("second", message -> {}), task -> new Thread(task).start()))
                .failsWithin(Rig.PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(TransportUnavailableException.class);
    }

    private Transport pubSub(ThreadFactory threads, Transport.Listener listener) {
        return rig.open(new PubSubTransport(new RedisClient(rig.settings(server.port(), threads))), listener);
    }

    private void awaitNoOtherClient() {
        eventually().until(() -> bare.clientList().lines().count() == 1);
    }

    private static boolean isAlive(Transport transport) {
        return ((MonitoredTransport) transport).isAlive();
    }

    private final class FailingListener implements Transport.Listener {
        @Override
        public void reply(String correlationId, WireMessage reply) {
            throw error;
        }

        @Override
        public void noResponder(String correlationId) {
            throw error;
        }

        @Override
        public void lost(Throwable cause) {
            throw error;
        }
    }

    /** Throws the error at its first write. */
    private final class FailingSocket extends Socket {
        private final AtomicBoolean failed = new AtomicBoolean();

        @Override
        public OutputStream getOutputStream() throws IOException {
            return new FilterOutputStream(super.getOutputStream()) {
                @Override
                public void write(byte[] bytes, int offset, int length) throws IOException {
                    if (!failed.getAndSet(true)) {
                        throw error;
                    }
                    out.write(bytes, offset, length);
                }
            };
        }
    }
}
