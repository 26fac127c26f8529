package dev.waybill;

import static dev.waybill.support.Shop.CREATED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.support.Shop;
import dev.waybill.support.TestApp;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DeadLetterAdminTest {
    final ManualTime time = new ManualTime();

    @AutoClose
    final TestApp app = new TestApp().with(Timekeeper.class, time);

    @Test
    void wrongArgumentsAreExplained() {
        DeadLetters dead = app.start(Shop.BEANS).get(DeadLetters.class);

        assertThatThrownBy(() -> dead.count(Shop.GET))
                .hasMessageContaining("waybill.consume activates [orders.created]");
        assertThatThrownBy(() -> dead.list(CREATED, 1001)).hasMessageContaining("1 to 1000");
        assertThatThrownBy(() -> dead.retire("a b", CREATED)).hasMessageContaining("is no name");
        assertThatThrownBy(() -> dead.retire("billing", CREATED))
                .hasMessageContaining("take it out of waybill.consume");
    }

    @Test
    void retentionDropsEachLetterAtItsOwnTime() {
        app.with("queue.dead-letter-retention", "7d").with("queue.lease", "30d").start(Shop.BEANS);
        app.publish(CREATED, "old");
        app.awaitDead(CREATED, 1);
        time.jump(Duration.ofDays(6));
        app.publish(CREATED, "new");
        app.awaitDead(CREATED, 2);

        time.jump(Duration.ofDays(1));

        assertThat(app.awaitDead(CREATED, 1).get(0).bytes()).asString(UTF_8).isEqualTo("new");
    }
}
