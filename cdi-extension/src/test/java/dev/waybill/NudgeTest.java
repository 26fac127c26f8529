package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.support.Script;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.ObservesAsync;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class NudgeTest {
    @AutoClose
    final TestApp app = new TestApp().with("queue.autostart", "false");

    final CountDownLatch release = new CountDownLatch(1);

    @ApplicationScoped
    static class Host {
        void nudged(@ObservesAsync EventsEnqueued event, Script script, CountDownLatch release, Consumers consumers)
                throws InterruptedException {
            script.note(Thread.currentThread());
            script.note(event);
            release.await();
            script.note(consumers.create().drainOnce());
        }
    }

    @MessageClient
    interface Unheard {
        @EventPattern("nobody")
        void send();
    }

    @Test
    void confirmsAreGatheredIntoOneEventOffThePublishersThread() {
        app.with(CountDownLatch.class, release).start(Shop.and(Host.class, Unheard.class));
        Shop.Calls calls = app.get(Shop.Calls.class);
        assertThatThrownBy(app.get(Unheard.class)::send).isInstanceOf(NoRouteException.class);
        calls.created(new Order(1));
        app.script.awaitSeen(EventsEnqueued.class, 1);

        calls.create(100);
        release.countDown();

        assertThat(app.script.awaitSeen(DrainSummary.class, 2))
                .extracting(DrainSummary::delivered)
                .containsExactly(101L, 0L);
        app.close();
        assertThat(app.script.seen(EventsEnqueued.class))
                .hasSize(2)
                .containsOnly(new EventsEnqueued(Set.of(Shop.CREATED)));
        assertThat(app.script.seen(Thread.class)).doesNotContain(Thread.currentThread());
    }
}
