package dev.waybill;

import static dev.waybill.support.Shop.CREATED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.support.Shop;
import dev.waybill.support.TestApp;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RolloutTest {
    final ManualTime time = new ManualTime();

    @AutoClose
    final TestApp app = new TestApp().with(Timekeeper.class, time).with("queue.autostart", "false");

    private DrainSummary drain() {
        return app.get(Consumers.class).create().drainOnce();
    }

    @Test
    void aNewerVersionIsOfferedAgainForTenMinutesAndAgainAfterAReplay() {
        app.start(Shop.BEANS).publish(CREATED, "{}", "waybill-version", "2");
        // The window starts at the first offer, however long the event was queued.
        time.advance(Duration.ofHours(1));

        for (int round = 0; round < 2; round++) {
            int seconds = 0;
            int offers = 0;
            for (DrainSummary pass = drain(); pass.deadLettered() == 0; pass = drain()) {
                offers += (int) pass.retried();
                time.advance(Duration.ofSeconds(1));
                seconds++;
            }
            assertThat(seconds).isBetween(600, 630);
            assertThat(offers).isBetween(60, 120);
            DeadLetter dead = app.awaitDead(CREATED, 1).get(0);
            assertThat(dead.reason()).isEqualTo(Reasons.UNSUPPORTED_CONTRACT);
            assertThat(dead.attempts()).isEqualTo(1);
            assertThat(app.script.seen(InvalidPayload.class)).hasSize(round + 1);
            app.get(DeadLetters.class).replayAll(CREATED);
        }
    }

    @Test
    void aWindowOfZeroWaitsForNothing() {
        app.with("queue.rollout-window", "0").start(Shop.BEANS).publish(CREATED, "{}", "waybill-version", "2");

        assertThat(drain()).isEqualTo(new DrainSummary(1, 0, 1, true));
    }
}
