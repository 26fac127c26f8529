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
    private volatile int allowed;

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
        // A lone caller would take a minute to make the calls that the compiler needs, so others help at first.
        callers.allowed = Math.max(count, Setup.number("warmUpCallers", 0));
        ExecutorService threads = Executors.newCachedThreadPool();
        List<CompletableFuture<Void>> running = IntStream.range(0, callers.allowed)
                .mapToObj(i -> CompletableFuture.runAsync(() -> around.accept(() -> callers.repeat(call, i)), threads))
                .toList();
        int millis = Setup.number("millis", 3000);
        int warmUp = Setup.number("warmUpMillis", 2 * millis);
        Thread.sleep(warmUp * 2L / 3);
        callers.allowed = count;
        Thread.sleep(warmUp / 3);
        Arrays.fill(callers.latencies, 0);
        long before = callers.completed.sum();
        Stopwatch watch = new Stopwatch();
        Thread.sleep(millis);
        Result result = watch.stop(callers.completed.sum() - before, 0, 0);
        callers.allowed = 0;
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

    private void repeat(Call call, int caller) {
        while (caller < allowed) {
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
