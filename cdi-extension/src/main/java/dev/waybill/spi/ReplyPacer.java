package dev.waybill.spi;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletionStage;

/**
 * Keeps large replies from outrunning their caller, on a broker that disconnects a slow subscriber. After every two
 * megabytes, a reply asks its caller for a receipt. Replies that are too far ahead of the last receipt wait here,
 * unconfirmed, so the core holds back further requests.
 */
public final class ReplyPacer {
    /** How long a transport should wait for a receipt. */
    public static final Duration RECEIPT_TIMEOUT = Duration.ofSeconds(2);

    /** The transport's way to send a reply. Neither method blocks, and each ends the reply, now or later, or throws. */
    public interface Publisher {
        /** Sends an ordinary reply. */
        void publish(Outgoing reply);

        /** Sends one that asks for a receipt. The stage completes when that has come, and fails if it has timed out. */
        CompletionStage<?> publishForReceipt(Outgoing reply);
    }

    /** Even the 10,000 replies that a caller may await by default are harmless below this size. */
    private static final int SMALL_BYTES = 2048;

    private static final long RECEIPT_EVERY_BYTES = 2 << 20;
    private static final long MAX_UNREAD_BYTES = 8 << 20;
    private static final Duration EXPIRED = Duration.ofMillis(1);
    private static final int MAX_CALLERS = 10_000;

    private final Publisher publisher;
    private final Map<String, Caller> callers = new HashMap<>();
    private int waitingCount;

    private static final class Caller {
        final Queue<Outgoing> waiting = new ArrayDeque<>();
        long unreadBytes;
        long bytesSinceAsking;
        long receipts;

        /** It has stopped answering. Holding its replies would only hold up other callers' requests. */
        boolean silent;
    }

    /** One pacer serves a connection. */
    public ReplyPacer(Publisher publisher) {
        this.publisher = publisher;
    }

    /** Whether the message is a reply that is large enough to be paced. */
    public static boolean isLargeReply(Outgoing message) {
        return message.body().length >= SMALL_BYTES && message.kind() == Outgoing.Kind.REPLY;
    }

    /** Sends a reply in its turn, without blocking. {@code inbox} names its caller, who must be one that sends receipts. */
    public synchronized void send(String inbox, Outgoing reply) {
        if (callers.size() >= MAX_CALLERS) {
            callers.values().removeIf(caller -> caller.waiting.isEmpty());
        }
        Caller caller = callers.computeIfAbsent(inbox, first -> new Caller());
        caller.waiting.add(reply);
        waitingCount++;
        release(caller);
    }

    /** Waits until no reply waits here. */
    public synchronized void awaitEmpty(Duration limit) {
        Monitors.await(this, () -> waitingCount == 0, limit);
    }

    /** A late receipt is no sign of silence if others have come since it was asked for. */
    private synchronized void receiptEnded(Caller caller, long bytes, long receiptsBefore, boolean came) {
        caller.unreadBytes -= bytes;
        caller.silent = !came && caller.receipts == receiptsBefore;
        caller.receipts += came ? 1 : 0;
        release(caller);
    }

    private void release(Caller caller) {
        while ((caller.silent || caller.unreadBytes < MAX_UNREAD_BYTES) && !caller.waiting.isEmpty()) {
            Outgoing reply = caller.waiting.remove();
            waitingCount--;
            try {
                publish(reply, caller);
            } catch (MessagingException e) {
                reply.fail(e);
            }
        }
        notifyAll();
    }

    private void publish(Outgoing reply, Caller caller) {
        int size = reply.body().length;
        long covered = caller.bytesSinceAsking + size;
        // Under load, a reply whose caller has given up would only delay those that are still awaited.
        if (!caller.waiting.isEmpty() && reply.timeLeft().compareTo(EXPIRED) <= 0) {
            throw new TransportUnavailableException("The caller did not read its earlier replies in time");
        }
        CompletionStage<?> receipt = null;
        if (covered < RECEIPT_EVERY_BYTES) {
            publisher.publish(reply);
        } else {
            receipt = publisher.publishForReceipt(reply);
        }
        caller.unreadBytes += size;
        caller.bytesSinceAsking = receipt == null ? covered : 0;
        if (receipt != null) {
            long receiptsBefore = caller.receipts;
            var unused = receipt.whenComplete(
                    (answer, failure) -> receiptEnded(caller, covered, receiptsBefore, failure == null));
        }
    }
}
