package dev.waybill.internal.threads;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.concurrent.Executor;

/** The headers that the message in hand passes on to those that this thread sends. */
public final class PropagatedHeaders {
    private static final ThreadLocal<Map<String, String>> CURRENT = new ThreadLocal<>();

    /** Puts back the headers that the thread had before. */
    public interface Restorer extends AutoCloseable {
        @Override
        void close();
    }

    private PropagatedHeaders() {}

    public static Map<String, String> current() {
        return requireNonNullElse(CURRENT.get(), Map.of());
    }

    public static Restorer use(Map<String, String> headers) {
        Map<String, String> before = current();
        set(headers);
        return () -> set(before);
    }

    /** Runs its tasks with the headers that this thread has now. */
    public static Executor carriedTo(Executor executor) {
        Map<String, String> headers = current();
        if (headers.isEmpty()) {
            return executor;
        }
        return task -> executor.execute(() -> {
            try (Restorer restorer = use(headers)) {
                task.run();
            }
        });
    }

    private static void set(Map<String, String> headers) {
        if (headers.isEmpty()) {
            CURRENT.remove();
        } else {
            CURRENT.set(headers);
        }
    }
}
