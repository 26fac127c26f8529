package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.MessagingException;
import dev.waybill.Settlement;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.TcpProxy;
import dev.waybill.tck.stub.Message;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ConnectionIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aWrongPasswordIsPermanentAndIsNotRepeated() {
        Settings settings = new Settings(rig.server.url().replace("//", "//guest:s3cret@"));

        assertThatThrownBy(() -> rig.open(settings))
                .isExactlyInstanceOf(MessagingException.class)
                .hasMessageContaining("refused the credentials of user 'guest'")
                .satisfies(failure -> assertThat(Failures.causes(failure))
                        .noneMatch(cause -> cause.toString().contains("s3cret")));
    }

    @Test
    void theKeysOutrankTheCredentialsInTheUrl() {
        String url = rig.server.url().replace("//", "//nobody:wrong@") + "/";

        assertCarries(rig.open(new Settings(url).with("username", "guest").with("password", "guest")));
    }

    @Test
    void aUserWhoMayOnlyWriteToTheExchangeCanSendButNotDeclare() {
        rig.open(rig.queue());
        rig.server.ctl("add_user", rig.group, "test-only");
        rig.server.ctl("set_permissions", rig.group, "^$", "^" + rig.exchange + "$", "^$");
        Transport transport = rig.open(
                new Settings(rig.server.url()).with("username", rig.group).with("password", "test-only"));
        Message large = Message.event(rig.pattern, "x".repeat(100_000));

        transport.send(List.of(large));

        large.awaitConfirm();
        assertThatThrownBy(() -> transport.declare(rig.queue()))
                .isExactlyInstanceOf(MessagingException.class)
                .hasMessageContaining("permission");
    }

    @Test
    void aRotatedPasswordIsReadForTheNextConnection() {
        rig.server.ctl("add_user", rig.group, "first");
        rig.server.ctl("set_permissions", rig.group, ".*", ".*", ".*");
        Settings settings =
                new Settings(rig.server.url()).with("username", rig.group).with("password", "first");
        Supplier<Transport> connector = rig.configure(settings);
        rig.open(connector);

        rig.server.ctl("change_password", rig.group, "second");
        rig.server.ctl("close_all_user_connections", rig.group, "rotated");
        assertThat(rig.lost).succeedsWithin(Rig.PATIENCE);
        assertThatThrownBy(() -> rig.open(connector)).hasMessageContaining("refused the credentials");
        settings.with("password", "second");

        assertCarries(rig.open(connector));
    }

    @Test
    void aMissingVirtualHostIsPermanent() {
        assertThatThrownBy(() -> rig.open(new Settings(rig.server.url() + "/nowhere")))
                .isExactlyInstanceOf(MessagingException.class)
                .hasMessageContaining("virtual host 'nowhere'");
    }

    @Test
    void aClosedAndASilentAddressArePassedOver() {
        try (TcpProxy silent = TcpProxy.to(rig.server.port())) {
            silent.silence();
            String url = "amqp://" + address(Loopback.freePort()) + "," + address(silent.port()) + ","
                    + address(rig.server.port());

            assertCarries(rig.open(new Settings(url).with("connect-timeout", "PT8S")));
            assertThat(silent.accepted())
                    .as("the second connection starts with the address that answered")
                    .isOne();
        }
    }

    @Test
    void aNewConnectionStartsWithTheAddressAfterTheLastOne() {
        try (TcpProxy first = TcpProxy.to(rig.server.port());
                TcpProxy second = TcpProxy.to(rig.server.port())) {
            Supplier<Transport> connector =
                    rig.configure(new Settings("amqp://" + address(first.port()) + "," + address(second.port())));
            rig.open(connector).close(Duration.ZERO);
            assertThat(second.accepted()).isZero();

            assertCarries(rig.open(connector));

            assertThat(List.of(first.accepted(), second.accepted())).containsExactly(2, 2);
        }
    }

    @Test
    void whenNoAddressAnswersEachIsNamed() {
        String one = address(Loopback.freePort());
        String two = address(Loopback.freePort());

        assertThatThrownBy(() -> rig.open(new Settings("amqp://" + one + "," + two)))
                .isInstanceOf(TransportUnavailableException.class)
                .hasMessageContainingAll(one, two);
    }

    @Test
    void aSilentLinkIsNoticedAndFailsWhatWasInFlight() {
        try (TcpProxy proxy = TcpProxy.to(rig.server.port())) {
            Transport transport =
                    rig.open(new Settings("amqp://" + address(proxy.port())).with("heartbeat-seconds", "2"));
            proxy.silence();
            Message message = Message.event(rig.pattern, "unheard");
            transport.send(List.of(message));

            assertThat(assertThat(rig.lost)
                            .succeedsWithin(Duration.ofSeconds(15))
                            .actual())
                    .hasMessageContaining("Heartbeat");
            assertThat(message.awaitFailure()).isInstanceOf(TransportUnavailableException.class);
        }
    }

    @Test
    void closingLeavesNoThreadAndReportsNoLoss() {
        Settings settings = new Settings(rig.server.url());
        Transport transport = rig.open(settings);
        assertCarries(transport);

        transport.close(Duration.ofSeconds(5));

        assertThat(settings.threads).isNotEmpty().noneMatch(Thread::isAlive);
        assertThat(rig.lost).isNotDone();
    }

    @Test
    void underAnAlarmAcksStillArriveAndClosingEndsOnTime() throws Exception {
        Settings settings = new Settings(rig.server.url());
        Transport transport = rig.open(settings);
        QueueSpec queue = rig.queue(Rig.limits(2, 1 << 20));
        transport.declare(queue);
        rig.bare.fill(rig.work, 20);
        Source source = transport.source(queue);
        List<Delivery> first = Rig.read(source, 1);
        // Far more than the sockets can buffer, so that the write itself blocks.
        byte[] body = new byte[60_000];
        List<Outgoing> flood = Stream.<Outgoing>generate(
                        () -> new Message(Outgoing.Kind.EVENT, "other", Map.of(), body))
                .limit(1000)
                .toList();
        ExecutorService background = Executors.newCachedThreadPool();
        rig.server.ctl("set_vm_memory_high_watermark", "0");
        try {
            Future<?> sending = background.submit(() -> transport.send(flood));
            Future<?> copying = background.submit(() -> Rig.settle(source, first, Rig.DEAD));
            Rig.eventually()
                    .until(() -> rig.server.ctl("list_connections", "state").contains("blocked"));

            // With a prefetch of 2, each of these arrives only if the ack before it did.
            for (int i = 1; i < 20; i++) {
                Rig.settle(source, Rig.read(source, 1), Settlement.ACK);
            }
            assertThat(List.of(sending, copying)).noneMatch(Future::isDone);
            long start = System.nanoTime();
            transport.close(Duration.ofMillis(500));

            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(2));
            assertThat(settings.threads).noneMatch(Thread::isAlive);
            Rig.eventually().until(() -> sending.isDone() && copying.isDone());
            assertThat(flood).allMatch(message -> ((Message) message).fate.isCompletedExceptionally());
            rig.bare.awaitReady(rig.work, 1);
        } finally {
            background.shutdownNow();
            rig.server.ctl("set_vm_memory_high_watermark", "0.4");
        }
    }

    @Test
    void aCallerDoesNotWriteBehindRepliesThatTheBrokerMayNotHaveRead() {
        Transport transport = rig.open(rig.queue());
        Outgoing reply = Rig.overriding(
                new Message(Outgoing.Kind.REPLY, rig.pattern, Map.of(), new byte[10_000]),
                Map.of("replyTo", () -> new ReplyAddress("nobody", "c1")));
        Message event = Message.event(rig.pattern, "behind");
        transport.send(List.of(reply));

        assertThat(transport.trySend(event)).isFalse();

        transport.send(List.of(event));
        event.awaitConfirm();
        assertThat(transport.trySend(Message.event(rig.pattern, "next"))).isTrue();
    }

    private void assertCarries(Transport transport) {
        transport.declare(rig.queue());
        transport.send(List.of(Message.event(rig.pattern, "hello")));
        assertThat(Rig.texts(Rig.read(transport.source(rig.queue()), 1))).containsExactly("hello");
    }

    private static String address(int port) {
        return Loopback.HOST + ":" + port;
    }
}
