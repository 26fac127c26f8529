package dev.waybill;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Subscription;
import dev.waybill.spi.WireMessage;
import dev.waybill.support.Background;
import dev.waybill.support.Probe;
import dev.waybill.support.Script;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What a transport that cannot be slowed does with events that it has no room or time for. */
class SubscriptionTest {
    final Probe probe = new Probe(new ManualTime());
    final AtomicReference<Subscription> subscription = new AtomicReference<>();
    final CountDownLatch release = new CountDownLatch(1);

    @AutoClose
    final TestApp app = probe.under(new TestApp()).with("consume", Shop.CREATED).with("queue.prefetch", "10");

    @ApplicationScoped
    static class Catcher {
        void lost(@Observes Undeliverable event, Script script) {
            script.note(new String(event.message().bytes(), UTF_8));
        }
    }

    private record Bare(Headers headers, int id) implements WireMessage {
        @Override
        public byte[] body() {
            return ("{\"id\":" + id + "}").getBytes(UTF_8);
        }

        @Override
        public String header(String name) {
            return headers.header(name);
        }
    }

    private void offer(int from, int to) {
        IntStream.rangeClosed(from, to).forEach(id -> subscription.get().offer(new Bare(Headers.empty(), id), null));
    }

    @Test
    void overflowAndWhatAStopLeavesUnstartedAreUndeliverable() {
        probe.capabilities = new Capabilities(false, false, true);
        probe.sources = queue -> subscription.updateAndGet(none -> new Subscription(queue, () -> {}));
        app.script.step = message -> release.await();
        app.start(Shop.and(Catcher.class));
        offer(1, 1);
        app.script.awaitSeen(Run.class, 1);

        offer(2, 14);
        assertThat(app.script.awaitSeen(String.class, 3)).containsExactly("{\"id\":12}", "{\"id\":13}", "{\"id\":14}");

        CompletableFuture<Void> stop = Background.waiting(app::close);
        assertThat(app.script.awaitSeen(String.class, 13)).doesNotHaveDuplicates();
        release.countDown();
        assertThat(stop).succeedsWithin(Background.SOON);
        assertThat(app.script.seen(Run.class)).hasSize(1);
    }
}
