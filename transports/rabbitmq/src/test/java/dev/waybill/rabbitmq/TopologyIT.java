package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.waybill.MessagingException;
import dev.waybill.NoRouteException;
import dev.waybill.Settlement;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Transport;
import dev.waybill.tck.stub.Message;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TopologyIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aQueueWithOtherArgumentsIsExplainedAndCostsNoConnection() throws IOException {
        rig.bare.channel().queueDeclare(rig.work, true, false, false, null);
        Transport transport = rig.open();

        assertThatThrownBy(() -> transport.declare(rig.queue()))
                .isExactlyInstanceOf(MessagingException.class)
                .hasMessageContainingAll(rig.work, "inequivalent arg", "declare=false");

        rig.bare.channel().queueDelete(rig.work);
        transport.declare(rig.queue());
        send(transport).awaitConfirm();
    }

    @Test
    void changingMaxAttemptsNeedsNoDeletion() {
        send(rig.open(rig.queue())).awaitConfirm();
        QueueSpec changed = rig.queue(new QueueSpec.Limits(10, 1 << 20, Duration.ofSeconds(30), 5000, null, null));

        assertThat(Rig.texts(Rig.read(rig.source(changed), 1))).containsExactly("hello");
    }

    @Test
    void aFullQueueRefusesAndEvictsNothing() {
        QueueSpec queue = rig.queue(new QueueSpec.Limits(100, 1 << 20, Duration.ofSeconds(30), 5, 2, null));
        Transport transport = rig.open(queue);
        transport.send(List.of(Message.event(rig.pattern, "first")));

        // The broker tells publishers a moment late, so a few more get in.
        Rig.eventually()
                .untilAsserted(() -> assertThat(send(transport).awaitFailure())
                        .isInstanceOf(TransportUnavailableException.class)
                        .hasMessageContaining("max-length"));

        assertThat(Rig.texts(Rig.read(transport.source(queue), 1))).containsExactly("first");
    }

    @Test
    void aPublisherRestoresADeletedExchange() throws IOException {
        Transport transport = rig.open(rig.queue());
        rig.bare.channel().exchangeDelete(rig.exchange);

        assertThat(send(transport).awaitFailure())
                .isInstanceOf(TransportUnavailableException.class)
                .hasMessageContaining("no exchange");
        send(transport).awaitConfirm();

        rig.bare.awaitReady(rig.work, 1);
        assertThat(rig.lost).isNotDone();
    }

    @Test
    void aConsumerRestoresItsBindingToADeletedExchange() throws IOException {
        Source source = rig.source(rig.queue());
        rig.bare.channel().exchangeDelete(rig.exchange);
        Transport publisher = rig.open();

        Rig.eventually().untilAsserted(() -> send(publisher).awaitConfirm());

        assertThat(Rig.texts(Rig.read(source, 1))).containsExactly("hello");
    }

    @Test
    void aNewConnectionReadsWhileTheBrokerCannotBind() {
        Supplier<Transport> connector = rig.configure(new Settings(rig.server.url()));
        rig.open(connector).declare(rig.queue());
        rig.bare.publish(rig.exchange, rig.pattern, "waiting");
        // As a frozen node does, which never answers for its copy of the table.
        rig.server.ctl("eval", """
                Caller = self(),
                register(table_locker, spawn(fun() -> mnesia:transaction(fun() ->
                    mnesia:write_lock_table(rabbit_route), Caller ! locked, receive unlock -> ok end
                end) end)),
                receive locked -> ok after 5000 -> no_mnesia end.""");
        try {
            Transport next = rig.open(connector);

            assertThat(CompletableFuture.runAsync(() -> next.declare(rig.queue())))
                    .succeedsWithin(Duration.ofSeconds(30));
            assertThat(Rig.texts(Rig.read(next.source(rig.queue()), 1))).containsExactly("waiting");
        } finally {
            rig.server.ctl("eval", "catch table_locker ! unlock.");
        }
    }

    @Test
    void aNewConnectionReportsABindingThatIsNowRefused() {
        String user = rig.group;
        rig.server.ctl("add_user", user, "secret");
        rig.server.ctl("set_permissions", user, ".*", ".*", ".*");
        Supplier<Transport> connector =
                rig.configure(new Settings(rig.server.url().replace("//", "//" + user + ":secret@")));
        rig.open(connector).declare(rig.queue());
        // It may still read its queues, but not the exchange.
        rig.server.ctl("set_permissions", user, ".*", ".*", "^" + rig.group + "[.]");
        Transport next = rig.open(connector);

        // Repeated, since a declaration does not wait for a slow answer.
        Rig.eventually()
                .untilAsserted(() -> assertThatThrownBy(() -> next.declare(rig.queue()))
                        .hasMessageContaining("is closed to this user")
                        .hasMessageContaining(rig.exchange));
    }

    @Test
    void aDeletedQueueEndsItsSourceAndIsDeclaredAgain() throws IOException {
        Transport transport = rig.open(rig.queue());
        Source source = transport.source(rig.queue());
        assertThat(source.read(1, Duration.ofMillis(1))).isEmpty();

        rig.bare.channel().queueDelete(rig.work);

        assertThatThrownBy(() -> source.read(1, Rig.PATIENCE))
                .isInstanceOf(TransportUnavailableException.class)
                .hasMessageContaining(rig.work);
        source.close();
        transport.declare(rig.queue());
        send(transport).awaitConfirm();
    }

    @Test
    void aCopyThatFindsNoQueueLeavesItsOriginal() throws IOException {
        Transport transport = rig.open(rig.queue());
        send(transport).awaitConfirm();
        Source source = transport.source(rig.queue());
        send(transport).awaitConfirm();
        Settlement retry = new Settlement.Retry(Rig.RETRY_DELAY);
        List<Delivery> first = Rig.read(source, 2);
        // From here on the transport takes both queues for granted.
        Rig.settle(source, first.subList(0, 1), Rig.DEAD);
        Rig.settle(source, first.subList(1, 2), retry);
        List<Delivery> read = Rig.read(source, 1);
        rig.bare.channel().queueDelete(rig.dead);
        rig.bare.channel().queueDelete(rig.work + ":wait:50");

        assertThatThrownBy(() -> Rig.settle(source, read, Rig.DEAD)).hasMessageContaining(rig.dead);
        assertThatThrownBy(() -> Rig.settle(source, read, retry)).hasMessageContaining(":wait:50");

        source.close();
        transport.declare(rig.queue());
        Source next = transport.source(rig.queue());
        Rig.settle(next, Rig.read(next, 1), retry);
        assertThat(Rig.read(next, 1).get(0).attempt()).isEqualTo(3);
    }

    @Test
    void aRetiredQueueTakesNothingMoreAndItsLettersAreGone() {
        Transport transport = rig.open(rig.queue());
        rig.bare.publish("", rig.dead, "old");
        send(transport).awaitConfirm();
        Source source = transport.source(rig.queue());
        Rig.settle(source, Rig.read(source, 1), new Settlement.Retry(Rig.RETRY_DELAY));
        source.close();

        transport.retire(rig.group, rig.pattern);
        transport.retire(rig.group, rig.pattern);

        assertThat(send(transport).awaitFailure()).isInstanceOf(NoRouteException.class);
        assertThat(transport.deadLetters(rig.queue()).count()).isZero();
        assertThatThrownBy(() -> rig.bare.channel().queueDeclarePassive(rig.work + ":wait:50"))
                .hasStackTraceContaining("NOT_FOUND");
    }

    @Test
    void retriesForADeletedQueueHoldUpNoOtherQueueOfTheGroup() throws Exception {
        Duration delay = Duration.ofMillis(500);
        Settlement retry = new Settlement.Retry(delay);
        QueueSpec doomed = retrying(rig.pattern, delay);
        QueueSpec other = retrying(rig.pattern + "-other", delay);
        Transport transport = rig.open(doomed, other);
        // More than the 32 that the broker keeps trying to deliver.
        rig.bare.fill(rig.work, 40);
        rig.bare.fill(other.name(), 1);
        Source failing = transport.source(doomed);
        Source healthy = transport.source(other);

        Rig.settle(failing, Rig.read(failing, 40), retry);
        rig.bare.channel().queueDelete(rig.work);
        Rig.settle(healthy, Rig.read(healthy, 1), retry);

        assertThat(Rig.read(healthy, 1).get(0).attempt()).isEqualTo(2);
    }

    @Test
    void aWaitQueueIsMadeByItsFirstRetry() {
        Transport transport = rig.open(rig.queue());
        send(transport).awaitConfirm();
        assertThat(rig.queues()).containsExactlyInAnyOrder(rig.work, rig.dead);
        Source source = transport.source(rig.queue());

        Rig.settle(source, Rig.read(source, 1), new Settlement.Retry(Rig.RETRY_DELAY));

        assertThat(Rig.read(source, 1).get(0).attempt()).isEqualTo(2);
        assertThat(rig.queues()).containsExactlyInAnyOrder(rig.work, rig.dead, rig.work + ":wait:50");
    }

    @Test
    @Tag("extended")
    void theLimitOnQueuesIsNamedAndCostsNoEvent() {
        rig.server.ctl("add_vhost", rig.group);
        rig.server.ctl("set_permissions", "-p", rig.group, "guest", ".*", ".*", ".*");
        rig.server.ctl("set_vhost_limits", "-p", rig.group, "{\"max-queues\": 2}");
        Transport transport = rig.open(new Settings(rig.server.url() + "/" + rig.group));
        transport.declare(rig.queue());
        send(transport).awaitConfirm();
        Source source = transport.source(rig.queue());
        List<Delivery> read = Rig.read(source, 1);

        assertThatThrownBy(() -> transport.declare(retrying("second", Rig.RETRY_DELAY)))
                .isExactlyInstanceOf(MessagingException.class)
                .hasMessageContainingAll("limit on queues", "(2)", "max-queues")
                .hasMessageNotContaining("delete");
        assertThatThrownBy(() -> Rig.settle(source, read, new Settlement.Retry(Rig.RETRY_DELAY)))
                .hasMessageContainingAll(":wait:50", "limit on queues");
        source.close();
        assertThat(Rig.texts(Rig.read(transport.source(rig.queue()), 1))).containsExactly("hello");
    }

    @Test
    void anEventQueueWithoutTheDisconnectedTimeoutOpensWhole() throws IOException {
        Map<String, Object> arguments = Map.of(
                "x-queue-type", "quorum",
                "x-delivery-limit", Integer.MAX_VALUE,
                "x-overflow", "reject-publish",
                "x-dead-letter-exchange", "",
                "x-dead-letter-routing-key", rig.dead,
                "x-dead-letter-strategy", "at-least-once");
        rig.bare.channel().queueDeclare(rig.work, true, false, false, arguments);
        rig.bare.publish("", rig.work, "stored");

        Transport transport = rig.open(rig.queue(), rig.queue());

        assertThat(Rig.texts(Rig.read(transport.source(rig.queue()), 1))).containsExactly("stored");
        rig.bare.channel().queueDeclare(rig.work, true, false, false, arguments);
    }

    @Test
    void aConsumerRestoresABindingThatWasRemoved() throws IOException {
        Transport transport = rig.open(rig.queue());
        rig.bare.channel().queueUnbind(rig.work, rig.exchange, rig.pattern);

        Rig.eventually().untilAsserted(() -> send(transport).awaitConfirm());
    }

    @Test
    @Tag("extended")
    void anIdleReplicaWritesLittleYetRestoresAllBindingsAtOnce() throws Exception {
        assumeTrue(rig.server.isAtLeast(4, 2), "only from 4.2 are bindings in a Raft log by default");
        List<QueueSpec> queues = IntStream.range(0, 50)
                .mapToObj(i -> retrying(rig.pattern + i, Rig.RETRY_DELAY))
                .toList();
        Transport transport = rig.open(queues.toArray(QueueSpec[]::new));
        for (QueueSpec queue : rig.server.isAtLeast(4, 3) ? queues : List.<QueueSpec>of()) {
            // Each dead queue gets its consumer once.
            Rig.eventually().until(() -> rig.bare.channel().consumerCount(Names.dead(queue)) > 0);
        }
        long before = raftEntries();
        long start = System.nanoTime();

        Rig.eventually()
                .until(() -> System.nanoTime() - start > Duration.ofSeconds(12).toNanos());

        // Binding every queue in two rounds would take 100.
        long entries = raftEntries() - before;
        long rounds = Duration.ofNanos(System.nanoTime() - start).toSeconds() / 5;
        assertThat(entries).isLessThanOrEqualTo(15 + rounds);
        rig.bare.channel().exchangeDelete(rig.exchange);
        rig.bare.channel().exchangeDeclare(rig.exchange, "topic", true);
        // One binding in each round would take four minutes.
        Rig.eventually()
                .untilAsserted(() -> queues.forEach(queue -> {
                    Message message = Message.event(queue.pattern(), "hello");
                    transport.send(List.of(message));
                    message.awaitConfirm();
                }));
        queues.forEach(queue -> transport.retire(rig.group, queue.pattern()));
        assertThat(rig.server.ctl("list_exchanges", "name")).doesNotContain(rig.work);
    }

    /** The entries in the logs of the metadata store and of this test's queues. */
    private long raftEntries() {
        return Long.parseLong(rig.server.ctl("eval", """
                lists:sum([maps:get(last_index, ra:key_metrics({Name, node()})) || {Name, _} <- ets:tab2list(ra_state)
                    ++ [{N, x} || {N, _, _} <- ets:tab2list(ra_state)],
                    Name =:= rabbitmq_metadata orelse string:find(atom_to_list(Name), "%s") =/= nomatch]).
                """.formatted(rig.group)).strip());
    }

    private QueueSpec retrying(String pattern, Duration delay) {
        return new QueueSpec(rig.group, List.of(pattern), false, null, true, Rig.limits(100, 1 << 20), List.of(delay));
    }

    private Message send(Transport transport) {
        Message message = Message.event(rig.pattern, "hello");
        transport.send(List.of(message));
        return message;
    }
}
