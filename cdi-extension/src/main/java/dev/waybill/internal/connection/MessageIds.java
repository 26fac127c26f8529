package dev.waybill.internal.connection;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;

/** Unique ids in the form of a UUID, counted up from a random start because SecureRandom is slow and contended. */
public final class MessageIds {
    private static final UUID START = UUID.randomUUID();
    private static final AtomicLong COUNT = new AtomicLong();

    private MessageIds() {}

    public static String next() {
        return new UUID(START.getMostSignificantBits(), START.getLeastSignificantBits() ^ COUNT.incrementAndGet())
                .toString();
    }
}
