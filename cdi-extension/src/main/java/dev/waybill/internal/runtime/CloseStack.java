package dev.waybill.internal.runtime;

import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.time.Deadline;
import dev.waybill.spi.Failures;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Resources to close, in reverse order. Each is added before it opens, so that a failed open is cleaned up too. */
final class CloseStack {
    private static final Logger LOG = System.getLogger(CloseStack.class.getName());
    // Each resource gets this long even after the grace period, so that the last acks leave and the close is clean.
    private static final Duration LEAST = Duration.ofMillis(200);

    private final Map<Object, Consumer<Duration>> entries = new LinkedHashMap<>();
    private boolean closed;

    synchronized void enter(Object resource, Consumer<Duration> close) {
        if (closed) {
            throw new TransportUnavailableException("The application has stopped");
        }
        entries.putIfAbsent(resource, close);
    }

    void close(Deadline deadline) {
        List<Consumer<Duration>> closers;
        synchronized (this) {
            closed = true;
            closers = new ArrayList<>(entries.values());
            entries.clear();
        }
        Collections.reverse(closers);
        for (Consumer<Duration> closer : closers) {
            try {
                closer.accept(deadline.leftOrAtLeast(LEAST));
            } catch (RuntimeException | Error e) {
                LOG.log(Level.WARNING, "Something did not close cleanly: " + Failures.summary(e));
            }
        }
    }
}
