package dev.waybill.support;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** Runs a blocking call on a thread of its own. */
public final class Background {
    public static final Duration SOON = Duration.ofSeconds(20);

    private Background() {}

    public static <T> CompletableFuture<T> call(Supplier<T> call) {
        return CompletableFuture.supplyAsync(call, task -> new Thread(task).start());
    }

    /** Returns once the call waits, or has ended. */
    public static CompletableFuture<Void> waiting(Runnable call) {
        AtomicReference<Thread> thread = new AtomicReference<>();
        CompletableFuture<Void> result = CompletableFuture.runAsync(call, task -> {
            thread.set(new Thread(task));
            thread.get().start();
        });
        await().until(() -> result.isDone() || thread.get().getState() == Thread.State.TIMED_WAITING);
        return result;
    }
}
