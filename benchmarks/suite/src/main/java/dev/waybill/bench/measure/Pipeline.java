package dev.waybill.bench.measure;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Bounds the unconfirmed publishes of a pipelining caller, the same for every contender. */
public final class Pipeline implements AutoCloseable {
    private static final int DEPTH = 1000;

    private final Semaphore room = new Semaphore(DEPTH);
    private volatile @Nullable Throwable failure;

    public void send(Callable<? extends CompletionStage<?>> publish) throws Exception {
        room.acquire();
        var unused = publish.call().whenComplete((confirm, thrown) -> {
            if (thrown != null) {
                failure = thrown;
            }
            room.release();
        });
    }

    @Override
    public void close() {
        room.acquireUninterruptibly(DEPTH);
        if (failure != null) {
            throw new IllegalStateException("A publish failed", failure);
        }
    }
}
