package dev.waybill.bench.measure;

import static java.util.Objects.requireNonNull;

import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Times the consumption of a numbered backlog. The first part warms up; the result comes once every number has. */
public final class Backlog {
    private static final AtomicInteger HANDLED = new AtomicInteger();

    private final int total;
    private final int warmUp;
    private final long handlerMillis = Setup.number("handlerMillis", 0);
    private final boolean weighsHeap = Setup.number("weighHeap", 0) > 0;
    private final boolean[] seen;

    private volatile @Nullable Stopwatch watch;
    private volatile double heapMebibytes;

    public Backlog() {
        total = Setup.count();
        warmUp = Math.max(1, Setup.number("warmUp", total * 2 / 5));
        seen = new boolean[total];
    }

    /** How many this JVM has handled. */
    public static int handledSoFar() {
        return HANDLED.get();
    }

    /** The whole of a handler. */
    public void handled(int seq) {
        if (handlerMillis > 0) {
            try {
                Thread.sleep(handlerMillis);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
        seen[seq] = true;
        int done = HANDLED.incrementAndGet();
        if (done == warmUp) {
            if (weighsHeap) {
                System.gc();
                heapMebibytes = (ManagementFactory.getMemoryMXBean()
                                        .getHeapMemoryUsage()
                                        .getUsed()
                                - total)
                        / 1048576.0;
            }
            watch = new Stopwatch();
        } else if (done == total) {
            Result result = requireNonNull(watch).stop(total - warmUp, total, heapMebibytes);
            if (IntStream.range(0, total).allMatch(number -> seen[number])) {
                result.print();
            } else {
                System.out.println("A message was repeated, or skipped");
                Runtime.getRuntime().halt(1);
            }
        }
    }
}
