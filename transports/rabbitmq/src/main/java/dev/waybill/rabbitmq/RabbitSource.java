package dev.waybill.rabbitmq;

import static java.util.Objects.requireNonNullElse;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Settled;
import dev.waybill.spi.Source;
import dev.waybill.spi.ThrottledLog;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads one queue on one channel. Delivery tags are valid only on their channel, so the source ends with it. */
sealed class RabbitSource implements Source permits OwnedSource, ListenerSource {
    private static final System.Logger LOG = System.getLogger(RabbitSource.class.getName());
    private static final Duration CLOSE_WAIT = Duration.ofSeconds(1);

    private final QueueSpec queue;
    private final AmqpConnection connection;
    private final Channel channel;
    private final Settler settler;
    private final BackgroundTasks tasks;
    private final AckLedger ledger;
    private final Credit prefetch;
    private final DeliveryBuffer buffer;
    private final ReplyTargets replyTargets;

    private final ThrottledLog strayReplies = new ThrottledLog(LOG);
    /** Set when the buffer exceeds {@code max-buffered}, and cleared when it has been read empty. */
    private final AtomicBoolean overflowed = new AtomicBoolean();

    private boolean stopped;
    private volatile boolean woken;
    private volatile @Nullable MessagingException loss;

    /** What all sources of one transport share. */
    record Context(
            AmqpConnection connection,
            ConfirmedPublisher publisher,
            ReplyTargets replyTargets,
            BackgroundTasks tasks) {}

    /** Makes the credit of a source from its channel's consumer and ledger, and the sink of its deliveries. */
    interface CreditFactory {
        Credit make(ChannelConsumer consumer, AckLedger ledger, Consumer<RabbitDelivery> sink);
    }

    /** {@code keeper} is null for a queue that has no copies. */
    RabbitSource(QueueSpec queue, String name, Context context, @Nullable QueueKeeper keeper) throws IOException {
        this(
                queue,
                name,
                context,
                keeper,
                (consumer, ledger, sink) -> new PrefetchController(
                        queue, consumer, ledger, new CreditFiller(queue, context.publisher(), context.tasks()), sink));
    }

    RabbitSource(QueueSpec queue, String name, Context context, @Nullable QueueKeeper keeper, CreditFactory credit)
            throws IOException {
        this.queue = queue;
        this.buffer = new DeliveryBuffer(queue);
        this.replyTargets = context.replyTargets();
        this.tasks = context.tasks();
        this.connection = context.connection();
        this.channel = connection.channel();
        this.ledger = new AckLedger(channel, connection::batch);
        this.settler = new Settler(queue, ledger, context.publisher(), keeper);
        this.prefetch = credit.make(
                new ChannelConsumer(channel, name, queue, ReturnCount.of(queue, connection.version()), this::fail),
                ledger,
                this::onDelivery);
    }

    @Override
    public List<Delivery> read(int max, Duration wait) {
        return readBuffer(max, wait);
    }

    /** Only after a read is a consumer whose messages are settled quickly sure to be full, as {@link OrderedCredit} needs it. */
    final List<Delivery> readAndAdjust(int max, Duration wait) {
        List<Delivery> read = readBuffer(max, wait);
        run(prefetch::adjust);
        return read;
    }

    private List<Delivery> readBuffer(int max, Duration wait) {
        try {
            if (stopped) {
                stopped = false;
                ledger.flushDeferred();
            }
            return wait.isZero() ? readDue(max) : readPushed(max, wait);
        } catch (IOException | ShutdownSignalException e) {
            throw failure(e);
        }
    }

    @Override
    public void limit(int window) {
        run(() -> prefetch.limit(window));
    }

    @Override
    public void wake() {
        woken = true;
        buffer.wake();
    }

    @Override
    public List<Delivery> stopIntake() {
        try {
            checkAlive();
            if (CreditFiller.appliesTo(queue)) {
                // A request whose ack is lost at the close would come back and be answered as outcome-unknown.
                stopped = true;
                ledger.deferAcks();
            }
            prefetch.stop();
            return admit(buffer.takeAll());
        } catch (IOException | ShutdownSignalException e) {
            throw failure(e);
        }
    }

    @Override
    public List<Delivery> settle(List<Settled> batch) {
        run(() -> settler.settle(batch));
        return List.of();
    }

    @Override
    public void release(List<Delivery> unstarted) {
        run(() ->
                ledger.reject(unstarted.stream().map(RabbitDelivery.class::cast).toList(), true));
    }

    @Override
    public void close() {
        fail(new TransportUnavailableException("The reader of RabbitMQ queue '" + queue.name() + "' is closed"));
        buffer.close();
        tasks.runAndWait(CLOSE_WAIT, this::closeChannel);
    }

    private void closeChannel() {
        try {
            ledger.flushDeferred();
            ledger.awaitSettlementsApplied();
        } catch (IOException | ShutdownSignalException ignored) {
            // The channel is lost, and the broker has taken its messages back.
        } finally {
            AmqpConnection.close(channel);
            afterClose();
        }
    }

    /** Runs on a background thread, once the broker has taken back what the channel held. */
    void afterClose() {}

    final Credit credit() {
        return prefetch;
    }

    /** All that has arrived and was not read. */
    final List<Delivery> takeArrived() throws IOException {
        return admit(buffer.takeAll());
    }

    private List<Delivery> readPushed(int max, Duration wait) throws IOException {
        long start = System.nanoTime();
        while (true) {
            checkAlive();
            long left = Math.max(0, wait.toNanos() - (System.nanoTime() - start));
            boolean paused = overflowed.get();
            if (!paused) {
                prefetch.adjust();
            }
            long slice = paused
                    ? 0
                    : prefetch.isBelowTarget() ? Math.min(left, PrefetchController.REPLACEMENT_DELAY.toNanos()) : left;
            List<Delivery> read = admit(buffer.take(max, Duration.ofNanos(slice)));
            if (read.isEmpty() && !connection.isAlive()) {
                // After an Error, the client may not have told this channel.
                checkAlive();
                throw new IOException("the connection has ended");
            }
            if (paused && read.isEmpty()) {
                overflowed.set(false);
                prefetch.adjust();
            }
            if (!read.isEmpty() || woken || left == 0) {
                woken = false;
                return read;
            }
        }
    }

    private List<Delivery> readDue(int max) throws IOException {
        checkAlive();
        prefetch.stop();
        while (true) {
            List<Delivery> arrived = buffer.take(max, Duration.ZERO);
            if (arrived.isEmpty() && prefetch.pull(max)) {
                arrived = buffer.take(max, Duration.ZERO);
            }
            List<Delivery> read = admit(arrived);
            if (arrived.isEmpty() || !read.isEmpty()) {
                return read;
            }
        }
    }

    /** Records the deliveries in the ledger, and returns those that are meant for a handler. */
    private List<Delivery> admit(List<Delivery> arrived) throws IOException {
        if (arrived.isEmpty()) {
            return arrived;
        }
        ledger.track(arrived);
        long now = System.nanoTime();
        boolean strays = false;
        for (Delivery each : arrived) {
            RabbitDelivery delivery = (RabbitDelivery) each;
            strays |= delivery.isStrayReply();
            if (queue.request()) {
                delivery.markRead(now, replyTargets);
            }
        }
        return strays ? withoutReplies(arrived) : arrived;
    }

    /** Drops fillers, and rejects stray replies, which sends them along the queue's dead-letter route if it has one. */
    private List<Delivery> withoutReplies(List<Delivery> arrived) throws IOException {
        List<RabbitDelivery> fillers = new ArrayList<>();
        List<RabbitDelivery> strays = new ArrayList<>();
        List<Delivery> rest = new ArrayList<>();
        for (Delivery each : arrived) {
            RabbitDelivery delivery = (RabbitDelivery) each;
            if (queue.request() && delivery.isFiller()) {
                fillers.add(delivery);
            } else if (delivery.isStrayReply()) {
                strays.add(delivery);
            } else {
                rest.add(delivery);
            }
        }
        if (!strays.isEmpty()) {
            strayReplies.warn(() -> "Rejected " + strays.size()
                    + " replies that a caller's reply_to aimed at RabbitMQ queue '" + queue.name() + "'");
            ledger.reject(strays, false);
        }
        ledger.ack(fillers);
        return rest;
    }

    private void onDelivery(RabbitDelivery delivery) {
        if (buffer.add(delivery) && overflowed.compareAndSet(false, true)) {
            // The consumer must stop even if the core is not reading, and the socket's reader cannot wait for a cancel.
            var unused = tasks.start(this::pause);
        }
    }

    private void pause() {
        try {
            if (overflowed.get()) {
                prefetch.stop();
                // A read may have emptied the buffer meanwhile, and must then start a consumer again.
                buffer.wake();
            }
        } catch (IOException | ShutdownSignalException e) {
            fail(failure(e));
        }
    }

    final void run(AmqpSocket.Writes action) {
        try {
            // The broker has taken back what a lost channel held, so copying it would only repeat it.
            checkAlive();
            action.run();
            if (prefetch.isBelowTarget()) {
                buffer.wake();
            }
        } catch (IOException | ShutdownSignalException e) {
            throw failure(e);
        }
    }

    private void fail(MessagingException cause) {
        loss = requireNonNullElse(loss, cause);
        buffer.fail(cause);
    }

    final void checkAlive() {
        MessagingException cause = loss;
        if (cause != null) {
            throw cause;
        }
    }

    private MessagingException failure(Exception cause) {
        return AmqpErrors.unavailable("Lost RabbitMQ queue '" + queue.name() + "'", cause);
    }
}
