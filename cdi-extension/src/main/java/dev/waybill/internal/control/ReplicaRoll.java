package dev.waybill.internal.control;

import static java.util.Objects.requireNonNullElse;

import dev.waybill.QueueInfo;
import dev.waybill.ReplicaInfo;
import dev.waybill.internal.threads.Signal;
import dev.waybill.internal.time.Timekeeper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Calls the roll of a group's live replicas. They report only when asked, so a group that nobody watches is silent. */
final class ReplicaRoll {
    private static final String ASK = "who";
    private static final String REPORT = "here";
    private static final Duration WAIT = Duration.ofMillis(500);
    private static final long MEMORY_NANOS = Duration.ofSeconds(10).toNanos();
    private static final int MAX_REPLICAS = 1000;
    private static final String HOST =
            requireNonNullElse(System.getenv("HOSTNAME"), requireNonNullElse(System.getenv("COMPUTERNAME"), ""));

    private record Report(ReplicaInfo replica, long heardAt) {}

    private final String self;
    private final @Nullable GroupChannel channel;
    private final Supplier<List<QueueInfo>> own;
    private final Timekeeper time;
    private final Map<String, Report> reports = new ConcurrentHashMap<>();
    private final Signal heard = new Signal();
    private volatile long askedAt;

    ReplicaRoll(String self, @Nullable GroupChannel channel, Supplier<List<QueueInfo>> own, Timekeeper time) {
        this.self = self;
        this.channel = channel;
        this.own = own;
        this.time = time;
        askedAt = time.nanoTime() - MEMORY_NANOS;
        if (channel != null) {
            channel.on(ASK, words -> {
                var unused = channel.tell(REPORT, ReplicaReport.write(HOST, own.get()));
            });
            channel.onFrom(REPORT, this::hear);
        }
    }

    List<ReplicaInfo> call() {
        long now = time.nanoTime();
        forgetSilent(now);
        if (channel != null && channel.isConnected()) {
            // Nobody knows how many there are, so the first call waits its whole time, and later ones for those that it
            // found.
            boolean known = now - askedAt < MEMORY_NANOS;
            askedAt = now;
            var unused = channel.tell(ASK, List.of("all"));
            heard.await(() -> known && reports.values().stream().allMatch(report -> report.heardAt() - now >= 0), WAIT);
        }
        List<ReplicaInfo> replicas = new ArrayList<>(List.of(new ReplicaInfo(self, HOST, true, own.get())));
        reports.values().stream()
                .map(Report::replica)
                .sorted(Comparator.comparing(ReplicaInfo::host).thenComparing(ReplicaInfo::id))
                .forEach(replicas::add);
        return replicas;
    }

    /** Answers to another replica's call are not kept, unless this one is watched too. */
    private void hear(String sender, List<String> words) {
        long now = time.nanoTime();
        forgetSilent(now);
        if (now - askedAt < MEMORY_NANOS && (reports.size() < MAX_REPLICAS || reports.containsKey(sender))) {
            reports.put(sender, new Report(ReplicaReport.read(sender, words), now));
            heard.wake();
        }
    }

    private void forgetSilent(long now) {
        reports.values().removeIf(report -> now - report.heardAt() >= MEMORY_NANOS);
    }
}
