package dev.waybill.internal.client;

import dev.waybill.EventsEnqueued;
import dev.waybill.internal.threads.Batcher;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Gathers confirmed patterns into {@connection EventsEnqueued} events, one at a time. */
public final class EnqueueNotifier implements Consumer<String> {
    private final Set<String> pending = ConcurrentHashMap.newKeySet();
    private final Batcher<String> batcher;

    /** {@code fire} returns when the observers have. */
    public EnqueueNotifier(Executor executor, Consumer<EventsEnqueued> fire) {
        batcher = new Batcher<>(
                executor,
                patterns -> {
                    patterns.forEach(pending::remove);
                    fire.accept(new EventsEnqueued(Set.copyOf(patterns)));
                },
                () -> {});
    }

    @Override
    public void accept(String pattern) {
        if (!pending.contains(pattern) && pending.add(pattern)) {
            batcher.add(pattern);
        }
    }
}
