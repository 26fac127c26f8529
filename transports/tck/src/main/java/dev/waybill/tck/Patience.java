package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** How tests wait. The limit is generous, since only a failing test reaches it. */
final class Patience {
    static final Duration LIMIT = Duration.ofSeconds(60);

    private Patience() {}

    static ConditionFactory await() {
        return Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(LIMIT);
    }

    /** Brokers count delays in whole milliseconds, on a clock of their own. */
    static Duration about(Duration delay) {
        return delay.minusMillis(10);
    }

    static <T> T resultOf(CompletionStage<T> stage) {
        return assertThat(stage.toCompletableFuture()).succeedsWithin(LIMIT).actual();
    }

    static Throwable failureOf(CompletionStage<?> stage) {
        return assertThat(stage.toCompletableFuture())
                .failsWithin(LIMIT)
                .withThrowableOfType(ExecutionException.class)
                .havingCause()
                .actual();
    }

    static CompletableFuture<Void> inBackground(Runnable call) {
        return CompletableFuture.runAsync(call, task -> new Thread(task).start());
    }
}
