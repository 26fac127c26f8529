package dev.waybill.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.Broadcast;
import dev.waybill.BroadcastGap;
import dev.waybill.EventPattern;
import dev.waybill.tck.app.Application;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ListenerIT extends BankTests {
    @ApplicationScoped
    static class Listener {
        @EventPattern(Bank.PATTERN)
        @Broadcast
        void on(Bank.Transfer transfer, Bank.Desk desk) {
            desk.handled.add(transfer.id());
        }

        void gap(@Observes BroadcastGap gap, Bank.Desk desk) {
            desk.notes.add(gap);
        }
    }

    @Test
    void aListenerWhoseLeaseHasRunOutIsSweptWithItsRowsAndLearnsOfTheGap() throws SQLException {
        Application application = start(bank(false, Listener.class)
                .config("waybill.transport.db.url", database.server.url())
                .config("waybill.consume", "*")
                .config("waybill.queue.transport", "db")
                .config("waybill.client.transport", "db"));
        database.execute("""
          insert into waybill_binding (pattern, queue) values ('transfers.made', 'gone.transfers.made:live:1');
          insert into waybill_message (id, queue, body, due_at) overriding system value
          values (-1, 'gone.transfers.made:live:1:owner', '', now() - interval '20 seconds')""");
        application.get(Bank.Transfers.class).made(1);
        desk.awaitHandled(1);

        try (Connection connection = database.connect()) {
            ListenerQueues.expire(connection);
        }

        assertThat(
                        database.numbers(
                                "select count(*) from waybill_message where queue like 'gone.%' union all select count(*) from waybill_binding"))
                .containsExactly(0L, 1L);
        assertThat(desk.notes).isEmpty();
        database.execute("update waybill_message set due_at = now() - interval '1 second' where id < 0");
        await().atMost(Duration.ofMinutes(1)).until(() -> !desk.notes.isEmpty());
    }
}
