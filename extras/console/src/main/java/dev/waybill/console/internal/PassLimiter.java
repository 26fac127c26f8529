package dev.waybill.console.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** Bounds this replica's work on dead letters, which holds a request thread, and lets one operator at a time change a queue's. */
final class PassLimiter {
    private static final int MAX_PASSES = 8;

    private final Semaphore passes = new Semaphore(MAX_PASSES);
    private final Map<String, User> changing = new ConcurrentHashMap<>();

    <T> T read(Supplier<T> work) {
        if (!passes.tryAcquire()) {
            throw new Problem(
                    429, MAX_PASSES + " calls are already working on dead letters. Try again when one has ended.");
        }
        try {
            return work.get();
        } finally {
            passes.release();
        }
    }

    <T> T change(String queue, User user, Supplier<T> work) {
        User other = changing.putIfAbsent(queue, user);
        if (other != null) {
            throw new Problem(
                    409,
                    "These dead letters are being changed by " + other.name() + ". Try again when that has ended.");
        }
        try {
            return read(work);
        } finally {
            changing.remove(queue);
        }
    }
}
