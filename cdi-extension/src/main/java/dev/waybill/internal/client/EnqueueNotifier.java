package dev.waybill.internal.client;

import dev.waybill.EventsEnqueued;
import dev.waybill.internal.threads.Batcher;
import dev.waybill.spi.Failures;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Gathers confirmed patterns into {@link EventsEnqueued} events, one at a time. */
public final class EnqueueNotifier implements Consumer<String>, Batcher.Listener {
    private static final Logger LOG = System.getLogger(EnqueueNotifier.class.getName());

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
                this);
    }

    @Override
    public void accept(String pattern) {
        if (!pending.contains(pattern) && pending.add(pattern)) {
            batcher.add(pattern);
        }
    }

    @Override
    public void idle() {}

    @Override
    public void failed(Throwable failure) {
        pending.clear();
        LOG.log(Level.WARNING, "EventsEnqueued was not fired: " + Failures.summary(failure));
    }
}
