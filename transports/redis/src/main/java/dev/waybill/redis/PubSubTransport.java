package dev.waybill.redis;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static redis.clients.jedis.Protocol.Command.EXISTS;
import static redis.clients.jedis.Protocol.Command.PUBLISH;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessagingException;
import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.MonitoredTransport;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.Source;
import dev.waybill.spi.Subscription;
import dev.waybill.spi.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;

/** Events, requests and replies over Pub/Sub. */
final class PubSubTransport implements MonitoredTransport {
    static final String INBOX_PREFIX = "waybill:reply:";
    static final String REPLY_TO = "waybill-reply-to";
    // Everyone publishes and subscribes on the node that holds the tickets. So in a cluster too, a ticket is stored
    // before its request is received, and PUBLISH counts every replica.
    static final String PUB_SUB_KEY = Tickets.PREFIX;

    private final RedisClient redis;
    private final ConnectionMonitor monitor;
    private final List<ConnectionMonitor.Task> tasks;
    private final RequestOverflow overflow;
    private final LargeReplies largeReplies;
    private final String inbox = LargeReplies.PACED_INBOX_PREFIX + UUID.randomUUID();
    private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Subscriber subscriber;

    PubSubTransport(RedisClient redis, ConnectionMonitor.Task... tasks) {
        this.redis = redis;
        this.tasks = List.of(tasks);
        this.monitor = new ConnectionMonitor(redis, this::abort);
        this.overflow = new RequestOverflow(redis);
        this.largeReplies = new LargeReplies(redis, inbox, this::stagePublish);
    }

    @Override
    public void open(Listener listener) {
        redis.topology().discover();
        HostAndPort pubSubNode = redis.topology().owner(PUB_SUB_KEY);
        Subscriber opened = new Subscriber(
                redis.servers().connect(pubSubNode), redis.settings().timeoutMillis());
        subscriber = opened;
        List<Runnable> work = new ArrayList<>(List.of(opened::listen, overflow::run, largeReplies::run));
        work.addAll(tasks);
        monitor.start(work, () -> check(pubSubNode), listener::lost);
        opened.subscribe(inbox, reply -> {
            largeReplies.arrived(reply);
            String correlationId = reply.header(Wire.CORRELATION_ID);
            if (correlationId != null) {
                listener.reply(correlationId, reply);
            }
        });
    }

    @Override
    public boolean isAlive() {
        return monitor.isAlive();
    }

    @Override
    public void declare(QueueSpec queue) {
        if (channel(queue).startsWith(INBOX_PREFIX)) {
            throw new MessagingException("The address '" + channel(queue) + "' is a channel for replies; use another");
        }
    }

    /** Every subscriber hears each event anyway. */
    @Override
    public Source listen(QueueSpec queue) {
        return source(queue);
    }

    @Override
    public Source source(QueueSpec queue) {
        ChannelConsumer consumer = new ChannelConsumer(queue);
        Source source = queue.request()
                ? new RequestSource(redis, consumer.subscription, overflow, channel(queue))
                : consumer.subscription;
        // Subscribing comes last, so that no failure leaves a subscription that fills up with nobody to close it.
        subscriptions.add(consumer.subscription);
        try {
            requireNonNull(subscriber).subscribe(channel(queue), consumer);
        } catch (RuntimeException | Error e) {
            subscriptions.remove(consumer.subscription);
            throw e;
        }
        return source;
    }

    @Override
    public void send(List<Outgoing> batch) {
        SendBatch sends = new SendBatch();
        batch.forEach(message -> stage(message, sends));
        sends.run(redis);
    }

    void stage(Outgoing message, SendBatch sends) {
        if (!largeReplies.offer(message)) {
            stagePublish(message, Map.of(), sends);
        }
    }

    private void stagePublish(Outgoing message, Map<String, String> moreHeaders, SendBatch sends) {
        Map<String, String> headers = new HashMap<>(routing(message));
        headers.putAll(moreHeaders);
        byte[] frame = Frame.encode(message, headers);
        if (frame.length > Frame.MAX_BYTES) {
            message.fail(new InvalidMessageException("The message has " + frame.length
                    + " bytes with its headers, and Redis Pub/Sub carries " + Frame.MAX_BYTES + " at most"));
            return;
        }
        String channel =
                message.kind() == Outgoing.Kind.REPLY ? message.replyTo().address() : message.pattern();
        Command publish = Command.at(PUB_SUB_KEY, PUBLISH, channel, frame);
        if (message.kind() == Outgoing.Kind.REQUEST) {
            stageRequest(message, publish, sends);
        } else {
            sends.add(message, publish::reply, publish);
        }
    }

    @Override
    public DeadLetterStore deadLetters(QueueSpec queue) {
        throw new TransportUnsupportedException("Redis Pub/Sub keeps no dead letters");
    }

    @Override
    public void retire(String group, String pattern) {
        throw new TransportUnsupportedException("Redis Pub/Sub keeps no queues");
    }

    /** Only large replies need flushing, since any other send waits for the server's answer. */
    @Override
    public void close(Duration grace) {
        if (monitor.isAlive() && subscriber != null) {
            largeReplies.flush(grace);
        }
        monitor.close();
    }

    private void stageRequest(Outgoing request, Command publish, SendBatch sends) {
        Command ticket = Tickets.issue(request);
        Runnable check = () -> {
            ticket.reply();
            // PUBLISH does not count subscribers on other nodes, so only taking the ticket back proves that none runs
            // it.
            if (publish.number() == 0
                    && Replies.number(redis.call(Tickets.take(request.id()))) == 1
                    && request.requiresConsumer()) {
                throw new NoRouteException(request.pattern());
            }
        };
        sends.add(request, check, ticket, publish);
    }

    private void check(HostAndPort pubSubNode) {
        largeReplies.expireReceipts();
        redis.servers().closeIdleAndStuck();
        redis.topology().verify();
        tasks.forEach(ConnectionMonitor.Task::check);
        if (redis.topology().isCluster()) {
            // If the slot has moved, the redirection of this command updates the topology.
            redis.run(List.of(Command.at(PUB_SUB_KEY, EXISTS, PUB_SUB_KEY)));
            if (!redis.topology().owner(PUB_SUB_KEY).equals(pubSubNode)) {
                throw new TransportUnavailableException(
                        "The Redis cluster has moved the tickets away from " + pubSubNode);
            }
        }
    }

    /** Ends every call in progress, and so every thread. */
    private void abort() {
        redis.close();
        tasks.forEach(ConnectionMonitor.Task::abort);
        overflow.close();
        largeReplies.close();
        subscriptions.forEach(
                each -> each.fail(new TransportUnavailableException("The connection to Redis has ended")));
    }

    private Map<String, String> routing(Outgoing message) {
        return switch (message.kind()) {
            case EVENT -> Map.of();
            case REQUEST -> Map.of(REPLY_TO, inbox);
            case REPLY ->
                Map.of(Wire.CORRELATION_ID, requireNonNullElse(message.replyTo().correlationId(), ""));
        };
    }

    private static String channel(QueueSpec queue) {
        return requireNonNullElse(queue.address(), queue.pattern());
    }

    /** Feeds one subscription from its channel. */
    private final class ChannelConsumer implements Consumer<RedisMessage> {
        private final QueueSpec queue;
        private final Subscription subscription;

        ChannelConsumer(QueueSpec queue) {
            this.queue = queue;
            this.subscription = new Subscription(queue, this::unsubscribe);
        }

        @Override
        public void accept(RedisMessage message) {
            String replyTo = queue.request() ? message.header(REPLY_TO) : null;
            // No pattern has a colon, so a reply to an inbox can never be mistaken for an event or a request.
            boolean usable = replyTo != null && replyTo.startsWith(INBOX_PREFIX);
            subscription.offer(
                    message, usable ? new ReplyAddress(requireNonNull(replyTo), message.header(Wire.ID)) : null);
        }

        private void unsubscribe() {
            subscriptions.remove(subscription);
            requireNonNull(subscriber).unsubscribe(channel(queue), this);
        }
    }
}
