package dev.waybill.bench.measure;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** Wall time and this process's CPU time, since it was made. */
public final class Stopwatch {
    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    private final long cpuAtStart = SYSTEM.getProcessCpuTime();
    private final long start = System.nanoTime();

    public Result stop(long measured, long total, double extra) {
        long nanos = System.nanoTime() - start;
        return new Result(
                measured * 1e9 / nanos, (SYSTEM.getProcessCpuTime() - cpuAtStart) / 1e3 / measured, total, extra);
    }
}
