package dev.waybill.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.postgres.Bank.Desk;
import dev.waybill.postgres.Bank.Transfers;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.RabbitServer;
import java.time.Duration;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An outbox feeds two groups, of which one is at its max-length. */
class FullGroupIT extends BankTests {
    private static final int EVENTS = 100;

    @Test
    void inMemory() {
        theHealthyGroupRepeatsNothingWhileTheOtherIsFull("memory:" + name);
    }

    @Test
    void onRabbitMq() {
        try (RabbitServer rabbit = RabbitServer.started()) {
            theHealthyGroupRepeatsNothingWhileTheOtherIsFull(rabbit.url());
        }
    }

    private void theHealthyGroupRepeatsNothingWhileTheOtherIsFull(String url) {
        Desk late = new Desk();
        Application.Builder stopped = group(url, "late", late).config("waybill.queue.max-length", 10);
        try (Application declaring = start(stopped.config("waybill.queue.autostart", false));
                Application healthy = start(group(url, "healthy", desk));
                Application sender =
                        start(bank(false).config("waybill.transport.url", url).config("waybill.client.outbox", "db"))) {
            IntStream.range(0, EVENTS).forEach(sender.get(Transfers.class)::made);

            // Long enough for many tries of the relay, none of which may repeat an event.
            await().atMost(Duration.ofMinutes(1))
                    .during(Duration.ofSeconds(1))
                    .until(() -> desk.handled.size() > 10
                            && desk.handled.size() == Set.copyOf(desk.handled).size());
            assertThat(outboxRows()).isPositive();

            // It frees room more slowly than the relay could fill it.
            late.work = message -> Thread.sleep(20);
            try (Application resumed = start(stopped.config("waybill.queue.autostart", true))) {
                await().atMost(Duration.ofMinutes(2))
                        .until(() ->
                                outboxRows() == 0 && Set.copyOf(late.handled).size() == EVENTS);
            }
            assertThat(late.handled).hasSize(EVENTS);
            await().until(() -> Set.copyOf(desk.handled).size() == EVENTS);
            assertThat(desk.handled).hasSizeLessThan(4 * EVENTS);
        }
    }

    private Application.Builder group(String url, String group, Desk own) {
        return Application.of(Bank.Handler.class)
                .instance(Desk.class, own)
                .config("waybill.transport.url", url)
                .config("waybill.group", group)
                .config("waybill.consume", "*")
                .config("waybill.queue.prefetch", 1);
    }
}
