package dev.waybill.redis;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.redis.AppendOnlyFile.Position;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/**
 * Runs commands, and tells when their effects would survive a kill of the server.
 *
 * <p>Unless {@code appendfsync} is {@code always}, Redis answers even if it could not write its append-only file, or put
 * that off because a sync is running. {@code WAITAOF} needs 7.2, and waits for the next sync, which takes up to a second.
 */
final class DurableWrites implements ConnectionMonitor.Task {
    private static final long POLL_MILLIS = 2;
    // The longest that Redis puts off a write.
    private static final Duration POSTPONEMENT = Duration.ofSeconds(2);

    private final RedisClient redis;
    private final StorageCheck storage;
    private final Map<HostAndPort, Optional<AppendOnlyFile>> files = new ConcurrentHashMap<>();
    private final Queue<Waiter> waiters = new ConcurrentLinkedQueue<>();
    private final Semaphore arrivals = new Semaphore(0);
    private volatile boolean closed;

    DurableWrites(RedisClient redis, StorageCheck storage) {
        this.redis = redis;
        this.storage = storage;
    }

    /** Throws if a master's settings can lose events. */
    void admitMasters() {
        redis.topology().masters().forEach(this::fileOf);
    }

    /** Returns with the replies. The result fails with a {@link MessagingException}, if at all. */
    CompletableFuture<Void> submit(List<Command> commands) {
        Set<AppendOnlyFile> touched = new HashSet<>();
        redis.run(commands, node -> fileOf(node).ifPresent(touched::add));
        CompletableFuture<Void> all = CompletableFuture.completedFuture(null);
        for (AppendOnlyFile file : touched) {
            all = CompletableFuture.allOf(all, whenWritten(file));
        }
        return all;
    }

    /** Returns once the commands are written. Throws the error of the first that failed. */
    void runAndWait(List<Command> commands) {
        CompletableFuture<Void> written = submit(commands);
        commands.forEach(Command::reply);
        try {
            written.get();
        } catch (ExecutionException e) {
            throw unconfirmed(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransportUnavailableException("Interrupted while Redis wrote its append-only file", e);
        }
    }

    @Nullable
    Object call(Command command) {
        runAndWait(List.of(command));
        return command.reply();
    }

    /** Takes the cause out of the exception in which a future has wrapped it. */
    static TransportUnavailableException unconfirmed(Throwable wrapped) {
        Throwable cause = requireNonNullElse(wrapped.getCause(), wrapped);
        return new TransportUnavailableException(String.valueOf(cause.getMessage()), cause);
    }

    /** Waits until every write so far is confirmed or has failed. */
    void flush(Duration limit) {
        try {
            CompletableFuture.allOf(
                            waiters.stream().map(waiter -> waiter.written).toArray(CompletableFuture<?>[]::new))
                    .get(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            // Each writer is told of its own failure.
        }
    }

    /** Follows the writes that were not in the file at once, so that a slow disk holds up no sender, request or reply. */
    @Override
    public void run() {
        try {
            while (!closed) {
                if (waiters.isEmpty()) {
                    arrivals.acquire();
                } else {
                    var unused = arrivals.tryAcquire(POLL_MILLIS, TimeUnit.MILLISECONDS);
                }
                arrivals.drainPermits();
                poll();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void check() {
        files.forEach((node, file) -> {
            storage.repeat(redis.servers(), node);
            file.ifPresent(AppendOnlyFile::ping);
        });
    }

    @Override
    public void abort() {
        closed = true;
        arrivals.release();
        waiters.forEach(waiter -> waiter.fail("was disconnected before it had written its append-only file"));
    }

    private Optional<AppendOnlyFile> fileOf(HostAndPort node) {
        Optional<AppendOnlyFile> known = files.get(node);
        if (known != null) {
            return known;
        }
        Optional<AppendOnlyFile> opened = storage.admit(redis.servers(), node)
                ? Optional.of(new AppendOnlyFile(node, redis.servers().connect(node)))
                : Optional.empty();
        Optional<AppendOnlyFile> earlier = files.putIfAbsent(node, opened);
        if (earlier == null) {
            return opened;
        }
        opened.ifPresent(AppendOnlyFile::close);
        return earlier;
    }

    private CompletableFuture<Void> whenWritten(AppendOnlyFile file) {
        Position now;
        try {
            now = file.position();
        } catch (MessagingException e) {
            return CompletableFuture.failedFuture(e);
        }
        if (now.buffered() == 0) {
            return CompletableFuture.completedFuture(null);
        }
        Waiter waiter =
                new Waiter(file, now, POSTPONEMENT.plusMillis(redis.settings().timeoutMillis()));
        waiters.add(waiter);
        arrivals.release();
        if (closed) {
            abort();
        }
        return waiter.written;
    }

    private void poll() {
        // The waiters are listed first, so that each position is newer than theirs.
        waiters.stream().collect(groupingBy(waiter -> waiter.file)).forEach((file, waiting) -> {
            try {
                Position now = file.position();
                waiting.forEach(waiter -> waiter.advanceTo(now));
            } catch (MessagingException e) {
                waiting.forEach(waiter -> waiter.written.completeExceptionally(e));
            }
        });
        waiters.removeIf(waiter -> waiter.written.isDone());
    }

    private static final class Waiter {
        private final AppendOnlyFile file;
        private final long deadline;
        private final CompletableFuture<Void> written = new CompletableFuture<>();
        private Position mark;

        Waiter(AppendOnlyFile file, Position mark, Duration limit) {
            this.file = file;
            this.mark = mark;
            this.deadline = System.nanoTime() + limit.toNanos();
        }

        void advanceTo(Position now) {
            if (now.covers(mark)) {
                written.complete(null);
            } else if (System.nanoTime() - deadline > 0) {
                fail("has not written its append-only file in time");
            } else if (!now.isComparableTo(mark)) {
                mark = now;
            }
        }

        void fail(String problem) {
            written.completeExceptionally(file.failure(problem));
        }
    }
}
