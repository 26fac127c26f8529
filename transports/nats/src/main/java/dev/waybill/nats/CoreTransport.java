package dev.waybill.nats;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.Source;
import dev.waybill.spi.Subscription;
import dev.waybill.spi.Transport;
import io.nats.client.Dispatcher;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Queue groups, requests and replies on core NATS, which stores nothing. */
final class CoreTransport implements Transport {
    /** No application's group has this name, so a request runs once whatever the groups. */
    private static final String REQUEST_GROUP = "waybill";

    private static final Duration LONGEST_DRAIN = Duration.ofSeconds(1);

    private final NatsClient client;
    private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();
    private volatile String inbox = "";

    CoreTransport(NatsClient client) {
        this.client = client;
    }

    @Override
    public void open(Listener listener) {
        client.open(listener);
        String prefix = client.connection().createInbox() + ".";
        inbox = prefix;
        client.subscribe(List.of(prefix + "*"), null, reply -> {
            String id = reply.getSubject().substring(prefix.length());
            if (reply.isStatusMessage() && reply.getStatus().isNoResponders()) {
                listener.noResponder(id);
            } else if (!reply.isStatusMessage() && !ReplySubjects.isPublishAck(reply)) {
                listener.reply(id, new IncomingMessage(reply, null));
            }
        });
    }

    @Override
    public void declare(QueueSpec queue) {
        for (String pattern : queue.patterns()) {
            if (ReplySubjects.isInbox(pattern)) {
                throw new MessagingException(
                        "NATS keeps subjects that start like '" + pattern + "' for replies; rename the pattern");
            }
        }
    }

    @Override
    public Source source(QueueSpec queue) {
        CompletableFuture<Runnable> unsubscribe = new CompletableFuture<>();
        Subscription subscription =
                new Subscription(queue, () -> unsubscribe.join().run());
        Dispatcher dispatcher = client.subscribe(
                queue.patterns(),
                queue.request() ? REQUEST_GROUP : queue.group(),
                message -> subscription.offer(
                        new IncomingMessage(message, queue.address() == null ? null : message.getSubject()),
                        queue.request() ? ReplySubjects.address(message.getReplyTo()) : null));
        subscriptions.add(subscription);
        unsubscribe.complete(() -> {
            subscriptions.remove(subscription);
            drain(dispatcher);
        });
        return subscription;
    }

    @Override
    public void send(List<Outgoing> batch) {
        batch.forEach(this::send);
    }

    void send(Outgoing message) {
        try {
            client.publish(
                    message.kind() == Outgoing.Kind.REPLY ? message.replyTo().address() : message.pattern(),
                    message.kind() == Outgoing.Kind.REQUEST ? inbox + message.id() : null,
                    HeaderText.of(message),
                    message.body());
            message.confirm();
        } catch (MessagingException e) {
            message.fail(e);
        }
    }

    @Override
    public boolean sendsInline() {
        return true;
    }

    @Override
    public DeadLetterStore deadLetters(QueueSpec queue) {
        throw new TransportUnsupportedException("Core NATS keeps no dead letters");
    }

    @Override
    public void retire(String group, String pattern) {
        throw new TransportUnsupportedException("Core NATS keeps no queues");
    }

    @Override
    public void close(Duration grace) {
        client.close(grace);
        MessagingException closed = new TransportUnavailableException("The connection to NATS is closed");
        subscriptions.forEach(subscription -> subscription.fail(closed));
    }

    /** Unlike a plain unsubscribe, this still delivers what the server had already sent. */
    private static void drain(Dispatcher dispatcher) {
        ServerCalls.call(
                "unsubscribe",
                () -> dispatcher.drain(LONGEST_DRAIN).get(LONGEST_DRAIN.toMillis(), TimeUnit.MILLISECONDS));
    }
}
