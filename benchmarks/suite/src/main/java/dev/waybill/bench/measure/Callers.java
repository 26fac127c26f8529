package dev.waybill.bench.measure;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Times callers that each send, wait and send again. The result's extra figure is the median call in microseconds. */
public final class Callers {
    private static final int SAMPLES = 1 << 16;

    /** One call, which throws unless it was confirmed or rightly answered. */
    public interface Call {
        void make(int seq) throws Exception;
    }

    private final AtomicInteger started = new AtomicInteger();
    private final LongAdder completed = new LongAdder();
    private final long[] latencies = new long[SAMPLES];
    private volatile boolean stopping;

    private Callers() {}

    public static void time(Call call) throws Exception {
        time(call, () -> {});
    }

    /** {@code flush} waits for what pipelined calls have left in flight. */
    public static void time(Call call, AutoCloseable flush) throws Exception {
        time(call, flush, Runnable::run);
    }

    /** {@code around} runs each caller's whole loop, on its thread. */
    public static void time(Call call, AutoCloseable flush, Consumer<Runnable> around) throws Exception {
        Callers callers = new Callers();
        int count = Setup.number("callers", 1);
        ExecutorService threads = Executors.newFixedThreadPool(count);
        List<CompletableFuture<Void>> running = IntStream.range(0, count)
                .mapToObj(i -> CompletableFuture.runAsync(() -> around.accept(() -> callers.repeat(call)), threads))
                .toList();
        int millis = Setup.number("millis", 3000);
        Thread.sleep(Setup.number("warmUpMillis", 2 * millis));
        Arrays.fill(callers.latencies, 0);
        long before = callers.completed.sum();
        Stopwatch watch = new Stopwatch();
        Thread.sleep(millis);
        Result result = watch.stop(callers.completed.sum() - before, 0, 0);
        callers.stopping = true;
        running.forEach(CompletableFuture::join);
        flush.close();
        long[] recent = Arrays.stream(callers.latencies)
                .filter(nanos -> nanos > 0)
                .sorted()
                .toArray();
        new Result(result.perSecond(), result.cpuMicros(), callers.completed.sum(), recent[recent.length / 2] / 1e3)
                .print();
    }

    public static void check(int asked, int answered) {
        if (asked != answered) {
            throw new IllegalStateException("Asked for " + asked + " and got " + answered);
        }
    }

    private void repeat(Call call) {
        while (!stopping) {
            int seq = started.getAndIncrement();
            long start = System.nanoTime();
            try {
                call.make(seq);
            } catch (Exception e) {
                throw new IllegalStateException("A call failed", e);
            }
            latencies[seq % SAMPLES] = System.nanoTime() - start;
            completed.increment();
        }
    }
}
