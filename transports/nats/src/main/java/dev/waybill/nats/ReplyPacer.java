package dev.waybill.nats;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Outgoing;
import io.nats.client.Message;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Keeps large replies from outrunning their caller, whom the server would disconnect as a slow consumer. After every
 * few megabytes, a reply asks its caller for a receipt. Replies that are too far ahead of the last receipt wait here,
 * unconfirmed, so the core holds back further requests.
 */
final class ReplyPacer {
    /** Starts the last token of the reply subject of a caller that sends receipts. Others are not paced. */
    static final String MARK = "~";

    /** Even the 10,000 replies that a caller may await by default are harmless below this size. */
    private static final int SMALL_BYTES = 2048;

    private static final long RECEIPT_EVERY_BYTES = 2 << 20;
    private static final long MAX_UNREAD_BYTES = 8 << 20;
    private static final Duration RECEIPT_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration EXPIRED = Duration.ofMillis(1);
    private static final int MAX_CALLERS = 10_000;

    private final NatsClient client;
    private final WriteBacklog backlog;
    private final Map<String, Caller> callers = new HashMap<>();
    private int waitingCount;

    private static final class Caller {
        final Queue<Outgoing> waiting = new ArrayDeque<>();
        long unreadBytes;
        long bytesSinceAsking;
    }

    ReplyPacer(NatsClient client, WriteBacklog backlog) {
        this.client = client;
        this.backlog = backlog;
    }

    static boolean appliesTo(Outgoing message) {
        return message.body().length >= SMALL_BYTES
                && message.kind() == Outgoing.Kind.REPLY
                && message.replyTo().address().contains("." + MARK);
    }

    synchronized void send(Outgoing reply) {
        if (callers.size() >= MAX_CALLERS) {
            callers.values().removeIf(caller -> caller.waiting.isEmpty());
        }
        String address = reply.replyTo().address();
        Caller caller = callers.computeIfAbsent(address.substring(0, address.lastIndexOf('.')), inbox -> new Caller());
        caller.waiting.add(reply);
        waitingCount++;
        release(caller, 0);
    }

    /** Waits until no reply waits here. */
    synchronized void awaitEmpty(Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        try {
            while (waitingCount > 0 && deadline - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void release(Caller caller, long readBytes) {
        caller.unreadBytes -= readBytes;
        while (caller.unreadBytes < MAX_UNREAD_BYTES && !caller.waiting.isEmpty()) {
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
        String address = reply.replyTo().address();
        int size = reply.body().length;
        long covered = caller.bytesSinceAsking + size;
        // Under load, a reply whose caller has given up would only delay those that are still awaited.
        if (!caller.waiting.isEmpty() && reply.timeLeft().compareTo(EXPIRED) <= 0) {
            throw new TransportUnavailableException("The caller did not read its earlier replies in time");
        }
        CompletableFuture<Message> receipt = null;
        if (covered < RECEIPT_EVERY_BYTES) {
            client.publish(address, null, HeaderText.of(reply), reply.body());
        } else {
            receipt = client.ask(address, HeaderText.of(reply), reply.body(), RECEIPT_TIMEOUT);
        }
        caller.unreadBytes += size;
        caller.bytesSinceAsking = receipt == null ? covered : 0;
        backlog.published(reply);
        if (receipt != null) {
            // A receipt that does not come counts too, or one lost message would end all replies to this caller.
            var unused = receipt.whenComplete((answer, failure) -> release(caller, covered));
        }
    }
}
