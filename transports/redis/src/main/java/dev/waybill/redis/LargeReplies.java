package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static redis.clients.jedis.Protocol.Command.PUBLISH;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.ReplyPacer;
import dev.waybill.spi.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Sends the replies that a {@link ReplyPacer} releases, and the receipts for those that arrive. Both are set off on the
 * subscriber's thread, which must not wait for a round trip, so {@link #run} needs a thread of its own.
 */
final class LargeReplies implements ReplyPacer.Publisher {
    /** The inbox of a caller that sends receipts starts like this. */
    static final String PACED_INBOX_PREFIX = PubSubTransport.INBOX_PREFIX + "~";

    private static final String RECEIPT = "waybill-receipt";
    private static final int MAX_QUEUED_RECEIPTS = 10_000;
    // Valkey 9 keeps messages of 16 KiB or more by reference, hundreds to one block of a subscriber's buffer, and
    // counts
    // them all against its limit until the whole block is sent. Smaller ones are copied, so two of these end a block.
    private static final byte[] PADDING = new byte[12 * 1024];

    /** Adds a reply to a pipeline, with further headers. */
    interface Stager {
        void stage(Outgoing reply, Map<String, String> headers, SendBatch sends);
    }

    private record Awaited(CompletableFuture<Boolean> receipt, long since) {}

    private final RedisClient redis;
    private final String inbox;
    private final Stager stager;
    private final ReplyPacer pacer = new ReplyPacer(this);
    private final BlockingQueue<Consumer<SendBatch>> steps = new LinkedBlockingQueue<>();
    private final Map<Long, Awaited> awaited = new ConcurrentHashMap<>();
    private final AtomicLong serial = new AtomicLong();
    private volatile boolean closed;

    LargeReplies(RedisClient redis, String inbox, Stager stager) {
        this.redis = redis;
        this.inbox = inbox;
        this.stager = stager;
    }

    /** Returns false, having done nothing, unless it is a large reply to a caller that sends receipts. */
    boolean offer(Outgoing message) {
        boolean paced =
                ReplyPacer.isLargeReply(message) && message.replyTo().address().startsWith(PACED_INBOX_PREFIX);
        if (paced) {
            pacer.send(message.replyTo().address(), message);
        }
        return paced;
    }

    @Override
    public void publish(Outgoing reply) {
        enqueue(reply, Map.of());
    }

    @Override
    public CompletionStage<?> publishForReceipt(Outgoing reply) {
        long number = serial.incrementAndGet();
        Awaited next = new Awaited(new CompletableFuture<>(), System.nanoTime());
        awaited.put(number, next);
        enqueue(reply, Map.of(PubSubTransport.REPLY_TO, inbox, RECEIPT, Long.toString(number)));
        steps.add(sends -> pad(reply.replyTo().address(), sends));
        return next.receipt();
    }

    /** Sees each message to this inbox, which may be a receipt or ask for one. */
    void arrived(RedisMessage message) {
        OptionalLong number = Wire.number(message.header(RECEIPT));
        if (number.isEmpty()) {
            return;
        }
        String asker = message.header(PubSubTransport.REPLY_TO);
        if (asker == null) {
            take(number.getAsLong()).ifPresent(receipt -> receipt.complete(true));
        } else if (asker.startsWith(PubSubTransport.INBOX_PREFIX) && steps.size() < MAX_QUEUED_RECEIPTS) {
            byte[] receipt = ("WAYBILL/1\n" + RECEIPT + ":" + number.getAsLong() + "\n\n").getBytes(US_ASCII);
            steps.add(sends -> sends.add(Command.at(PubSubTransport.PUB_SUB_KEY, PUBLISH, asker, receipt)));
        }
    }

    void expireReceipts() {
        awaited.forEach((number, next) -> {
            if (closed || System.nanoTime() - next.since() > ReplyPacer.RECEIPT_TIMEOUT.toNanos()) {
                take(number).ifPresent(receipt -> receipt.cancel(false));
            }
        });
    }

    /** Runs until it is closed. What it has not sent by then expires in the core. */
    void run() {
        try {
            while (!closed) {
                List<Consumer<SendBatch>> batch = new ArrayList<>(List.of(steps.take()));
                steps.drainTo(batch);
                SendBatch sends = new SendBatch();
                batch.forEach(step -> step.accept(sends));
                sends.run(redis);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Waits until every reply so far has been written. */
    void flush(Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        pacer.awaitEmpty(limit);
        CountDownLatch written = new CountDownLatch(1);
        // A step runs before its own pipeline, so a second one marks the end of that.
        steps.add(sends -> steps.add(next -> written.countDown()));
        try {
            var unused = closed || written.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void close() {
        closed = true;
        steps.add(sends -> {});
        expireReceipts();
    }

    private void enqueue(Outgoing reply, Map<String, String> headers) {
        if (closed) {
            throw new TransportUnavailableException("The connection to Redis has ended");
        }
        steps.add(sends -> stager.stage(reply, headers, sends));
    }

    /** A caller ignores a message that has no correlation id. */
    private static void pad(String callersInbox, SendBatch sends) {
        sends.add(Command.at(PubSubTransport.PUB_SUB_KEY, PUBLISH, callersInbox, PADDING));
        sends.add(Command.at(PubSubTransport.PUB_SUB_KEY, PUBLISH, callersInbox, PADDING));
    }

    private Optional<CompletableFuture<Boolean>> take(long number) {
        return Optional.ofNullable(awaited.remove(number)).map(Awaited::receipt);
    }
}
