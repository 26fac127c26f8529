package dev.waybill.internal.dispatch;

import dev.waybill.internal.report.StackTraces;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Text;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Logs the failures of an application's own code. Each new kind is logged at once, on the thread where it happened, so that
 * the record has that thread's MDC. Repeats are counted.
 */
public final class FailureLog {
    private static final Logger LOG = System.getLogger(FailureLog.class.getName());
    private static final Duration PERIOD = Duration.ofSeconds(30);
    private static final int MAX_KINDS = 1024;

    private final Timekeeper time;
    private final StackTraces traces;
    /** The least recent first. */
    private final Map<Object, Repeats> kinds = new LinkedHashMap<>(16, 0.75f, true);

    private final Map<String, Seen> lastOfSource = new ConcurrentHashMap<>();

    public FailureLog(Timekeeper time, StackTraces traces) {
        this.time = time;
        this.traces = traces;
    }

    private record Seen(List<@Nullable Object> headings, String kind) {}

    /** One kind's failures since its last record. */
    private static final class Repeats {
        boolean counting;
        long count;

        @Nullable
        Supplier<String> latest;
    }

    /** {@code source} names the code that threw, and {@code what} says what failed on what. */
    public void failed(String source, Supplier<String> what, Throwable failure) {
        warn(
                kind(source, failure),
                () -> what.get() + ": " + traces.full(failure),
                () -> what.get() + ": " + traces.line(failure));
    }

    /** For trouble with no stack trace. */
    void warn(Object kind, Supplier<String> line) {
        warn(kind, line, line);
    }

    String line(Throwable failure) {
        return traces.line(failure);
    }

    /** Reports the repeats that are still being counted. */
    public void close() {
        List<Repeats> all;
        synchronized (this) {
            all = List.copyOf(kinds.values());
        }
        all.forEach(this::report);
    }

    /** Reading a stack trace costs more than handling a message, so a word-for-word repeat takes the last one's kind. */
    private Object kind(String source, Throwable failure) {
        List<@Nullable Object> headings = new ArrayList<>();
        for (Throwable cause : Failures.causes(failure)) {
            headings.add(cause.getClass());
            headings.add(cause.getMessage());
        }
        Seen last = lastOfSource.get(source);
        if (last == null || failure.getMessage() == null || !last.headings().equals(headings)) {
            last = new Seen(headings, source + StackTraces.kind(failure));
            lastOfSource.put(source, last);
        }
        return last.kind();
    }

    private void warn(Object kind, Supplier<String> first, Supplier<String> again) {
        boolean known;
        Repeats repeats;
        synchronized (this) {
            known = kinds.containsKey(kind);
            repeats = kinds.computeIfAbsent(kind, unknown -> new Repeats());
            if (kinds.size() > MAX_KINDS) {
                kinds.remove(kinds.keySet().iterator().next());
            }
            if (repeats.counting) {
                repeats.count++;
                repeats.latest = again;
                return;
            }
            repeats.counting = true;
        }
        time.schedule(PERIOD.toNanos(), () -> report(repeats));
        LOG.log(Level.WARNING, known ? again.get() : first.get());
    }

    private void report(Repeats repeats) {
        long count;
        Supplier<String> latest;
        synchronized (this) {
            count = repeats.count;
            latest = repeats.latest;
            repeats.counting = false;
            repeats.count = 0;
            repeats.latest = null;
        }
        if (latest != null) {
            LOG.log(Level.WARNING, count + " more like this within " + Text.of(PERIOD) + ": " + latest.get());
        }
    }
}
