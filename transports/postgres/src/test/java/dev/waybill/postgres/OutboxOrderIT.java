package dev.waybill.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.EventPattern;
import dev.waybill.MessageBus;
import dev.waybill.MessageContext;
import dev.waybill.postgres.Bank.Desk;
import dev.waybill.postgres.Bank.Transfer;
import dev.waybill.postgres.Bank.Transfers;
import dev.waybill.tck.app.Application;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The relay keeps each destination's order, and one that refuses holds up no other. */
class OutboxOrderIT extends BankTests {
    @ApplicationScoped
    static class Sender {
        @Inject
        MessageBus bus;

        MessageBus bus() {
            return bus;
        }
    }

    @ApplicationScoped
    static class OnTopic {
        @EventPattern(value = "late.one", topic = "late")
        void one(MessageContext<Transfer> message, Desk desk) {
            desk.notes.add(message.payload().id());
        }

        @EventPattern(value = "late.two", topic = "late")
        void two(MessageContext<Transfer> message, Desk desk) {
            desk.notes.add(message.payload().id());
        }
    }

    private Application.Builder sender() {
        return bank(false, Sender.class).config("waybill.consume", "").config("waybill.client.outbox", "db");
    }

    private static List<Integer> numbers(int count) {
        return IntStream.range(0, count).boxed().toList();
    }

    @Test
    void twoRelaysKeepTheOrderThroughAnOutageAndAChangeOfOwner() {
        start(bank(false, Bank.Handler.class));
        Application first = start(sender());
        Transfers transfers = start(sender()).get(Transfers.class);

        IntStream.range(0, 300).forEach(transfers::made);
        broker.setReachable(false);
        IntStream.range(300, 600).forEach(transfers::made);
        first.close();
        broker.setReachable(true);
        IntStream.range(600, 900).forEach(transfers::made);

        await().atMost(Duration.ofMinutes(1)).until(() -> desk.handled.contains(899));
        assertThat(desk.handled.stream().distinct()).containsExactlyElementsOf(numbers(900));
    }

    @Test
    void aDestinationThatRefusesHoldsBackOnlyItsOwnRowsHoweverMany() {
        start(bank(false, Bank.Handler.class));
        Application application = start(sender().config("waybill.queue.prefetch", 20));
        MessageBus bus = application.get(Sender.class).bus();

        for (int id = 0; id < 500; id++) {
            bus.to(id % 2 == 0 ? "late.one" : "late.two")
                    .topic("late")
                    .key(id % 3)
                    .publish(new Transfer(id));
        }
        application.get(Transfers.class).made(7);

        desk.awaitHandled(7);
        start(bank(false, OnTopic.class).config("waybill.consume", "late"));
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(desk.notes).containsExactlyElementsOf(numbers(500)));
    }

    @Test
    void aDelayedEventLeavesTheOutboxAtOnceAndWaitsAtItsGroup() {
        start(bank(false, Bank.Handler.class));
        MessageBus bus = start(sender()).get(Sender.class).bus();

        bus.to(Bank.PATTERN).delay(Duration.ofDays(1)).publish(new Transfer(1));
        bus.publish(Bank.PATTERN, new Transfer(2));

        desk.awaitHandled(2);
        await().until(() -> outboxRows() == 0);
    }
}
