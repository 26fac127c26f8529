package dev.waybill.rabbitmq;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.ExclusiveSource;
import dev.waybill.spi.MonitoredTransport;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Two connections to one broker: an alarm blocks a connection that publishes, and consumers must go on acknowledging. */
final class RabbitTransport implements MonitoredTransport {
    private static final System.Logger LOG = System.getLogger(RabbitTransport.class.getName());
    private static final Duration CHECK_EVERY = Duration.ofSeconds(5);
    /** A frozen node must not delay reading, so a slower first check goes on in the background. */
    private static final Duration FIRST_CHECK_WAIT = Duration.ofMillis(500);
    /** Closing the socket without AMQP's handshake can lose the last acknowledgements. */
    private static final Duration MIN_CLOSE_WAIT = Duration.ofMillis(250);

    private static final Duration MAX_CLOSE_WAIT = Duration.ofSeconds(2);

    private final RabbitSettings settings;
    private final BackgroundTasks tasks;
    private final Connector connector;
    private final Declarations declarations;
    /** By the name of their event queue. */
    private final Map<String, QueueKeeper> keepers = new ConcurrentHashMap<>();
    /** Those of the replicas in this process that stand by, by queue. */
    private final Map<String, Ownership> claims = new ConcurrentHashMap<>();
    /** Set by the first loss or close, so that the listener hears of one loss at most. */
    private final AtomicBoolean ended = new AtomicBoolean();

    private volatile @Nullable Components components;
    private volatile List<Future<?>> checks = List.of();

    RabbitTransport(
            RabbitSettings settings,
            BackgroundTasks tasks,
            AtomicReference<@Nullable Address> lastUsed,
            Declarations declarations) {
        this.declarations = declarations;
        this.settings = settings;
        this.tasks = tasks;
        this.connector = new Connector(settings, tasks, lastUsed);
    }

    @Override
    public void open(Listener listener) {
        ClientCompatibility.check();
        try {
            connect(listener);
        } catch (IncompatibleClassChangeError | NoClassDefFoundError e) {
            throw ClientCompatibility.unsupported(e.toString(), e);
        }
    }

    private void connect(Listener listener) {
        AmqpConnection consuming = connector.connect("consuming");
        AmqpConnection publishing = connector.connect("publishing");
        Bindings bindings = new Bindings(consuming, settings, tasks, declarations);
        bindings.declareExchange();
        IdleConsumers idle = new IdleConsumers(consuming);
        try {
            Sender sender = new Sender(publishing, bindings, settings.exchange(), listener);
            ConfirmedPublisher publisher = new ConfirmedPublisher(publishing);
            LockQueues locks = new LockQueues(consuming, publisher, tasks);
            components = new Components(
                    consuming,
                    publishing,
                    bindings,
                    locks,
                    new Topology(consuming, bindings, declarations, tasks),
                    idle,
                    sender,
                    publisher,
                    new DeadQueueLock(locks),
                    new ReplyTargets(consuming));
        } catch (IOException | ShutdownSignalException e) {
            throw AmqpErrors.unavailable("Cannot open a channel to RabbitMQ", e);
        }
        for (AmqpConnection connection : List.of(consuming, publishing)) {
            connection.onLoss(cause -> {
                if (ended.compareAndSet(false, true)) {
                    listener.lost(AmqpErrors.unavailable("Lost the connection to RabbitMQ", cause));
                }
            });
        }
        checks = List.of(
                tasks.start(() -> repeat(() -> {
                    if (!bindings.isEmpty()) {
                        bindings.restore();
                    }
                })),
                tasks.start(() -> repeat(() -> {
                    idle.releaseKeptMessages();
                    keepers.values().forEach(QueueKeeper::check);
                })));
        // While a node of 3.10 is out of reach, no other takes on a new client of its queues, so moving would only
        // harm.
        if (settings.url().addresses().size() > 1 && consuming.version().isAtLeast(4, 0)) {
            IsolationCheck check = new IsolationCheck(
                    consuming, publishing, components().sender(), bindings, connector::toNextNode, tasks);
            var unused = tasks.start(() -> leaveIfIsolated(check, listener));
        }
    }

    private void leaveIfIsolated(IsolationCheck check, Listener listener) {
        try {
            check.awaitIsolation();
            if (ended.compareAndSet(false, true)) {
                listener.lost(new TransportUnavailableException("The RabbitMQ node seems cut off from its cluster"));
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean isAlive() {
        Components open = components;
        List<Future<?>> loops = checks;
        return open != null
                && !loops.isEmpty()
                && !ended.get()
                && open.consuming().isAlive()
                && open.publishing().isAlive()
                && !open.consuming().hasLapsedLogin()
                && !open.publishing().hasLapsedLogin()
                && loops.stream().noneMatch(Future::isDone)
                && !tasks.hasCrashed();
    }

    @Override
    public void declare(QueueSpec queue) {
        Components open = components();
        open.replyTargets().exclude(queue.name());
        open.topology().declare(queue);
        if (!queue.request()) {
            boolean first = !keepers.containsKey(queue.name());
            QueueKeeper keeper = keeper(queue);
            keeper.forgetDeclarations();
            if (first) {
                tasks.runAndWait(FIRST_CHECK_WAIT, keeper::check);
            }
        }
    }

    @Override
    public Source source(QueueSpec queue) {
        return reading(
                queue,
                context -> new RabbitSource(queue, queue.name(), context, queue.request() ? null : keeper(queue)));
    }

    @Override
    public @Nullable ExclusiveSource tryOwn(QueueSpec queue, String owner) {
        Components open = components();
        // Taken out, so that two consumers of one queue in this process never share it.
        Ownership earlier = claims.remove(queue.name());
        Ownership claim = earlier != null
                ? earlier
                : new Ownership(
                        queue, open.consuming(), open.locks(), open.topology().disconnectedTimeout(queue));
        if (!reading(queue, context -> claim.tryBegin())) {
            claims.put(queue.name(), claim);
            return null;
        }
        OwnedSource source = null;
        try {
            source = reading(queue, context -> new OwnedSource(queue, context, keeper(queue), claim));
            source.catchUp();
            return source;
        } catch (RuntimeException | Error e) {
            if (source == null) {
                claim.end();
            } else {
                source.close();
            }
            throw e;
        }
    }

    @Override
    public Source listen(QueueSpec queue) {
        return reading(
                queue,
                context -> ListenerSource.open(
                        queue, context, components().topology(), components().bindings()));
    }

    @Override
    public boolean exists(QueueSpec queue) {
        return components().topology().exists(queue);
    }

    @Override
    public void send(List<Outgoing> batch) {
        components().sender().send(batch);
    }

    @Override
    public boolean trySend(Outgoing message) {
        Components open = components();
        return open.sender().trySend(message, open.publisher()::isIdle);
    }

    @Override
    public OptionalLong backlog(QueueSpec queue) {
        return OptionalLong.of(components().topology().countReady(queue.name()));
    }

    @Override
    public RabbitDeadLetterStore deadLetters(QueueSpec queue) {
        Components open = components();
        return new RabbitDeadLetterStore(
                queue, open.consuming(), open.topology(), open.publisher(), open.deadQueueLock(), tasks);
    }

    @Override
    public void retire(String group, String pattern) {
        QueueKeeper keeper = keepers.remove(Names.events(group, pattern));
        if (keeper != null) {
            keeper.stop();
        }
        components().topology().retire(group, pattern);
    }

    @Override
    public void close(Duration grace) {
        boolean healthy = ended.compareAndSet(false, true);
        Components open = components;
        try {
            if (open != null && healthy) {
                flush(open, System.nanoTime() + grace.toNanos());
            }
        } finally {
            disconnect(open);
        }
    }

    private void disconnect(@Nullable Components open) {
        try {
            connector.closeSockets();
            if (open != null) {
                SocketException closed = new SocketException("the transport is closed");
                open.sender().failAll(closed);
                open.publisher().failAll(closed);
                open.consuming().finishShutdown(closed);
                open.publishing().finishShutdown(closed);
            }
        } finally {
            tasks.shutdown();
        }
    }

    private void flush(Components open, long deadline) {
        if (open.publishing().isWritable()) {
            open.sender().awaitConfirms(deadline);
        }
        long left =
                Math.max(MIN_CLOSE_WAIT.toNanos(), Math.min(MAX_CLOSE_WAIT.toNanos(), deadline - System.nanoTime()));
        tasks.runAndWait(Duration.ofNanos(left), () -> {
            open.consuming().close();
            open.publishing().close();
        });
    }

    private <T> T reading(QueueSpec queue, Opening<T> opening) {
        Components open = components();
        try {
            return opening.with(
                    new RabbitSource.Context(open.consuming(), open.publisher(), open.replyTargets(), tasks));
        } catch (IOException | ShutdownSignalException e) {
            throw AmqpErrors.unavailable("Cannot read RabbitMQ queue '" + queue.name() + "'", e);
        }
    }

    private QueueKeeper keeper(QueueSpec queue) {
        Components open = components();
        return keepers.compute(
                queue.name(),
                (name, known) -> known != null && known.keeps(queue)
                        ? known
                        : new QueueKeeper(queue, open.consuming(), open.topology(), open.idle(), deadLetters(queue)));
    }

    private void repeat(Runnable check) {
        try {
            while (!ended.get()) {
                Thread.sleep(CHECK_EVERY.toMillis());
                try {
                    if (!ended.get()) {
                        check.run();
                    }
                } catch (MessagingException e) {
                    LOG.log(System.Logger.Level.DEBUG, "Cannot check the topology; the next round tries again", e);
                }
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    private Components components() {
        Components open = components;
        if (open == null) {
            throw new TransportUnavailableException("The connection to RabbitMQ is not open");
        }
        return open;
    }

    private interface Opening<T> {
        T with(RabbitSource.Context context) throws IOException;
    }

    private record Components(
            AmqpConnection consuming,
            AmqpConnection publishing,
            Bindings bindings,
            LockQueues locks,
            Topology topology,
            IdleConsumers idle,
            Sender sender,
            ConfirmedPublisher publisher,
            DeadQueueLock deadQueueLock,
            ReplyTargets replyTargets) {}
}
