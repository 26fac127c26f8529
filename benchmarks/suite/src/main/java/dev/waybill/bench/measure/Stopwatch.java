package dev.waybill.bench.measure;

/** Wall time and this process's CPU time, since it was made. */
public final class Stopwatch {
    private final long cpuAtStart = cpuNanos();
    private final long start = System.nanoTime();

    public Result stop(long measured, long total, double extra) {
        long nanos = System.nanoTime() - start;
        return new Result(measured * 1e9 / nanos, (cpuNanos() - cpuAtStart) / 1e3 / measured, total, extra);
    }

    private static long cpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }
}
