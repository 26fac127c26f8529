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
    private static final String INBOXES = "waybill:reply:";
    private static final String REPLY_TO = "waybill-reply-to";
    // Everyone publishes and subscribes on the node that holds the tickets. So in a cluster too, a ticket is stored
    // before its request is heard, and PUBLISH counts every replica.
    private static final String HUB = Tickets.PREFIX;

    private final Redis redis;
    private final Watch watch;
    private final RequestOverflow overflow;
    private final String inbox = INBOXES + UUID.randomUUID();
    private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Subscriber subscriber;

    PubSubTransport(Redis redis) {
        this.redis = redis;
        this.watch = new Watch(redis, this::abort);
        this.overflow = new RequestOverflow(redis);
    }

    @Override
    public void open(Listener listener) {
        redis.topology().discover();
        HostAndPort hub = redis.topology().owner(HUB);
        Subscriber opened =
                new Subscriber(redis.servers().connect(hub), redis.settings().timeoutMillis());
        subscriber = opened;
        watch.start(List.of(opened::listen, overflow::run), () -> check(hub), listener::lost);
        opened.subscribe(inbox, reply -> {
            String correlationId = reply.header(Wire.CORRELATION_ID);
            if (correlationId != null) {
                listener.reply(correlationId, reply);
            }
        });
    }

    @Override
    public boolean isAlive() {
        return watch.isAlive();
    }

    @Override
    public void declare(QueueSpec queue) {
        if (channel(queue).startsWith(INBOXES)) {
            throw new MessagingException("The address '" + channel(queue) + "' is a channel for replies; use another");
        }
    }

    @Override
    public Source source(QueueSpec queue) {
        Tap tap = new Tap(queue);
        Source source =
                queue.request() ? new Requests(redis, tap.subscription, overflow, channel(queue)) : tap.subscription;
        // Subscribing comes last: after a later failure, the subscription would fill with nobody to read or close it.
        subscriptions.add(tap.subscription);
        try {
            requireNonNull(subscriber).subscribe(channel(queue), tap);
        } catch (RuntimeException | Error e) {
            subscriptions.remove(tap.subscription);
            throw e;
        }
        return source;
    }

    @Override
    public void send(List<Outgoing> batch) {
        Pipeline pipeline = new Pipeline();
        batch.forEach(message -> stage(message, pipeline));
        pipeline.run(redis);
    }

    void stage(Outgoing message, Pipeline pipeline) {
        byte[] frame = Frame.encode(message, routing(message));
        if (frame.length > Frame.MAX_BYTES) {
            message.fail(new InvalidMessageException("The message has " + frame.length
                    + " bytes with its headers, and Redis Pub/Sub carries " + Frame.MAX_BYTES + " at most"));
            return;
        }
        String channel =
                message.kind() == Outgoing.Kind.REPLY ? message.replyTo().address() : message.pattern();
        Command publish = Command.at(HUB, PUBLISH, channel, frame);
        if (message.kind() == Outgoing.Kind.REQUEST) {
            stageRequest(message, publish, pipeline);
        } else {
            pipeline.add(message, publish::reply, publish);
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

    /** Nothing needs flushing, since a send returns only with its answers. */
    @Override
    public void close(Duration grace) {
        watch.close();
    }

    private void stageRequest(Outgoing request, Command publish, Pipeline pipeline) {
        Command ticket = Tickets.issue(request);
        Runnable check = () -> {
            ticket.reply();
            // A replica on another node is not counted. Only with the ticket back is it sure that none runs it.
            if (publish.number() == 0
                    && Replies.number(redis.call(Tickets.take(request.id()))) == 1
                    && request.requiresConsumer()) {
                throw new NoRouteException(request.pattern());
            }
        };
        pipeline.add(request, check, ticket, publish);
    }

    private void check(HostAndPort hub) {
        redis.servers().sweep();
        redis.topology().verify();
        if (redis.topology().isCluster()) {
            // Its redirection, if any, is the answer.
            redis.run(List.of(Command.at(HUB, EXISTS, HUB)));
            if (!redis.topology().owner(HUB).equals(hub)) {
                throw new TransportUnavailableException("The Redis cluster has moved the tickets away from " + hub);
            }
        }
    }

    /** Ends every call in progress, and so every thread. */
    private void abort() {
        redis.close();
        overflow.close();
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
    private final class Tap implements Consumer<Fields> {
        private final QueueSpec queue;
        private final Subscription subscription;

        Tap(QueueSpec queue) {
            this.queue = queue;
            this.subscription = new Subscription(queue, this::leave);
        }

        @Override
        public void accept(Fields message) {
            String replyTo = queue.request() ? message.header(REPLY_TO) : null;
            // No pattern has a colon, so a reply to an inbox can never be heard as an event or a request.
            boolean usable = replyTo != null && replyTo.startsWith(INBOXES);
            subscription.offer(
                    message, usable ? new ReplyAddress(requireNonNull(replyTo), message.header(Wire.ID)) : null);
        }

        private void leave() {
            subscriptions.remove(subscription);
            requireNonNull(subscriber).unsubscribe(channel(queue), this);
        }
    }
}
