package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.LongString;
import dev.waybill.Settlement;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.MonitoredTransport;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.tck.stub.Message;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An Error can come at any allocation. Wherever it does, the transport says that it is dead and misreports nothing. */
class ErrorsIT {
    private static final int CONSUMING = 0;
    private static final int PUBLISHING = 1;

    @RegisterExtension
    final Rig rig = new Rig();

    private final Error error = new InternalError("injected");
    private Settings settings;
    private MonitoredTransport transport;

    @BeforeEach
    void open() {
        settings = new Settings(rig.server.url());
        transport = rig.openFaulty(settings);
        transport.declare(rig.queue());
        assertThat(transport.isAlive()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {CONSUMING, PUBLISHING})
    void aReaderThatEndsWithoutAWordIsNoticedAndClosingLeavesNoThread(int connection) {
        // The client's reader ends on this exception with no shutdown, as when its catch block runs out of memory.
        rig.sockets.get(connection).nextRead.set(new InterruptedException());

        awaitDeath();

        assertThat(rig.lost).isNotDone();
        transport.close(Duration.ofSeconds(1));
        assertThat(settings.threads).noneMatch(Thread::isAlive);
    }

    @Test
    void closingEndsACallThatADeadReaderWillNeverAnswer() {
        FaultySocket socket = rig.sockets.get(CONSUMING);
        socket.nextRead.set(new InterruptedException());
        awaitDeath();
        int writes = socket.writes.get();
        CompletableFuture<?> call = CompletableFuture.runAsync(() -> transport.backlog(rig.queue()));
        Rig.eventually().until(() -> socket.writes.get() > writes);

        transport.close(Duration.ZERO);

        Rig.eventually().until(call::isDone);
        assertThatThrownBy(call::join).hasMessageContaining("the transport is closed");
    }

    @Test
    void theEndOfAPeriodicCheckIsNoticed() {
        Rig.eventually()
                .until(
                        () -> settings.threads.stream()
                                .filter(thread ->
                                        Arrays.toString(thread.getStackTrace()).contains("RabbitTransport.repeat"))
                                .toList(),
                        found -> !found.isEmpty())
                .get(0)
                .interrupt();

        awaitDeath();
    }

    @Test
    void anErrorInADeliveryCallbackFailsTheSourceAndLosesNoMessage() throws Exception {
        QueueSpec queue = rig.queue(Rig.limits(100, 10));
        // One that has declared nothing has no idle thread to use.
        transport = rig.openFaulty(settings);
        Source source = transport.source(queue);
        assertThat(source.read(1, Duration.ofMillis(1))).isEmpty();
        // A full buffer makes the callback start a thread.
        settings.nextThread.set(error);

        rig.bare.publish("", rig.work, "more than ten bytes");

        awaitDeath();
        assertThat(assertThat(rig.lost).succeedsWithin(Rig.PATIENCE).actual()).hasRootCause(error);
        assertThatThrownBy(() -> source.read(1, Duration.ofMillis(1)))
                .isInstanceOf(TransportUnavailableException.class);
        rig.bare.awaitReady(rig.work, 1);
    }

    @Test
    void anErrorInAConfirmCallbackLeavesNoMessageWaiting() {
        List<Message> messages =
                Stream.generate(() -> Message.event(rig.pattern, "")).limit(50).toList();

        transport.send(messages.stream()
                .map(each -> Rig.overriding(each, Map.of("confirm", this::throwError)))
                .toList());

        awaitDeath();
        assertThat(messages)
                .allSatisfy(each -> assertThat(each.awaitFailure()).isInstanceOf(TransportUnavailableException.class));
    }

    @Test
    void anErrorBetweenNumberingAndWritingAMessageLetsNoConfirmNameTheWrongOne() throws Exception {
        AmqpConnection connection = rig.connect();
        ConfirmedPublisher publisher = new ConfirmedPublisher(connection);
        Object unencodable = Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {LongString.class},
                (proxy, method, arguments) -> throwError());
        BasicProperties broken = new BasicProperties.Builder()
                .headers(Map.of("name", unencodable))
                .build();

        assertThatThrownBy(() -> publisher.publish(List.of(new Publication("", rig.work, true, broken, new byte[0]))))
                .isSameAs(error);

        assertThat(connection.isAlive()).isFalse();
    }

    @Test
    void aSourceDoesNotWaitOnADeadReader() {
        Source source = transport.source(rig.queue());
        assertThat(source.read(1, Duration.ofMillis(1))).isEmpty();
        rig.sockets.get(CONSUMING).nextRead.set(new InterruptedException());
        awaitDeath();

        assertThatThrownBy(() -> source.read(1, Duration.ofMillis(1)))
                .isInstanceOf(TransportUnavailableException.class);
    }

    @Test
    void anErrorInTheSocketsWriteFailsTheMessage() {
        Message message = Message.event(rig.pattern, "x".repeat(20_000));
        rig.sockets.get(PUBLISHING).nextWrite.set(error);

        assertThatThrownBy(() -> transport.send(List.of(message))).isSameAs(error);

        assertThat(transport.isAlive()).isFalse();
        assertThat(message.awaitFailure()).isInstanceOf(TransportUnavailableException.class);
    }

    @Test
    void anErrorInTheHeartbeatIsNoticed() {
        rig.sockets.get(PUBLISHING).nextWrite.set(error);

        assertThat(assertThat(rig.lost).succeedsWithin(Rig.PATIENCE).actual()).hasRootCause(error);
        assertThat(transport.isAlive()).isFalse();
    }

    @Test
    void aReleaseThatAnErrorCutShortIsNotCoveredByALaterAck() throws Exception {
        Source source = transport.source(rig.queue());
        rig.bare.fill(rig.work, 3);
        List<Delivery> read = Rig.read(source, 3);
        rig.sockets.get(CONSUMING).nextWrite.set(error);

        assertThatThrownBy(() -> source.release(read.subList(0, 1))).isSameAs(error);

        assertThatThrownBy(() -> Rig.settle(source, read.subList(1, 3), Settlement.ACK))
                .isInstanceOf(TransportUnavailableException.class);
        rig.bare.awaitReady(rig.work, 3);
    }

    private Object throwError() {
        throw error;
    }

    private void awaitDeath() {
        Rig.eventually().until(() -> !transport.isAlive());
    }
}
