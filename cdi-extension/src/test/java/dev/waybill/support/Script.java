package dev.waybill.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.MessageContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** What a test's beans should do, and what they saw. */
public final class Script {
    /** A handler's body. */
    public interface Step {
        void run(MessageContext<Shop.Order> message) throws Exception;
    }

    private final List<Object> journal = Collections.synchronizedList(new ArrayList<>());
    public volatile Step step = message -> {};

    public void note(Object entry) {
        journal.add(entry);
    }

    public List<Object> journal() {
        return List.copyOf(journal);
    }

    public <T> List<T> seen(Class<T> type) {
        return journal().stream().filter(type::isInstance).map(type::cast).toList();
    }

    public <T> List<T> awaitSeen(Class<T> type, int count) {
        await().untilAsserted(() -> assertThat(seen(type)).hasSize(count));
        return seen(type);
    }

    /** Waits for the latch, deaf to interrupts. */
    public static void stubbornly(CountDownLatch latch) {
        while (latch.getCount() > 0) {
            try {
                latch.await();
            } catch (InterruptedException ignored) {
                // That is the point.
            }
        }
    }
}
