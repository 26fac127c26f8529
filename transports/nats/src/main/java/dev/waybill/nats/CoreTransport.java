package dev.waybill.nats;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.TransportUnsupportedException;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.MonitoredTransport;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.ReplyPacer;
import dev.waybill.spi.Source;
import dev.waybill.spi.Subscription;
import io.nats.client.Message;
import io.nats.client.MessageHandler;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Queue groups, requests and replies on core NATS, which stores nothing. */
final class CoreTransport implements MonitoredTransport, ReplyPacer.Publisher {
    /** No application's group has this name, so a request runs once whatever the groups. */
    private static final String REQUEST_GROUP = "waybill";

    /** Starts the last token of the reply subjects of a caller that sends receipts. */
    private static final String PACED = "~";

    private static final String REFUSED_PUBLISH = "Publish to \"";

    private final NatsClient client;
    private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();
    private final WriteBacklog backlog;
    private final ReplyPacer pacer;

    /** What the id of a request is appended to, to make its reply subject. */
    private volatile String inbox = "";

    CoreTransport(NatsClient client) {
        this.client = client;
        backlog = new WriteBacklog(client);
        pacer = new ReplyPacer(this);
    }

    @Override
    public void open(Listener listener) {
        client.open(listener);
        String prefix = client.connection().createInbox() + ".";
        String paced = prefix + PACED;
        inbox = paced;
        // A user who may not send receipts stops offering them.
        client.onServerError(error -> {
            int refused = error.indexOf(REFUSED_PUBLISH);
            if (refused >= 0 && client.replies().isInbox(error.substring(refused + REFUSED_PUBLISH.length()))) {
                inbox = prefix;
            }
        });
        MessageHandler replies = reply -> {
            String subject = reply.getSubject();
            String id = subject.substring((subject.startsWith(PACED, prefix.length()) ? paced : prefix).length());
            if (reply.isStatusMessage() && reply.getStatus().isNoResponders()) {
                listener.noResponder(id);
            } else if (!reply.isStatusMessage() && !ReplySubjects.isPublishAck(reply)) {
                listener.reply(id, new IncomingMessage(reply, null));
                if (!sendReceipt(reply)) {
                    inbox = prefix;
                }
            }
        };
        var unused = client.subscribe(List.of(prefix + "*"), null, replies, listener::lost);
    }

    @Override
    public boolean isAlive() {
        return client.isAlive();
    }

    @Override
    public void declare(QueueSpec queue) {
        for (String pattern : queue.patterns()) {
            if (client.replies().isInbox(pattern)) {
                throw new MessagingException(
                        "NATS keeps subjects that start like '" + pattern + "' for replies; rename the pattern");
            }
        }
    }

    @Override
    public Source source(QueueSpec queue) {
        return subscribe(queue, queue.request() ? REQUEST_GROUP : queue.group());
    }

    @Override
    public Source listen(QueueSpec queue) {
        declare(queue);
        return subscribe(queue, null);
    }

    private Source subscribe(QueueSpec queue, @Nullable String group) {
        CompletableFuture<Runnable> unsubscribe = new CompletableFuture<>();
        Subscription subscription =
                new Subscription(queue, () -> unsubscribe.join().run());
        RequestBalancer balancer = new RequestBalancer(client, queue, subscription);
        MessageHandler arrivals = message -> {
            subscription.offer(
                    new IncomingMessage(message, queue.address() == null ? null : message.getSubject()),
                    queue.request() ? client.replies().address(message.getReplyTo()) : null);
            balancer.sawRequest();
        };
        Runnable leave = client.subscribe(queue.patterns(), group, arrivals, subscription::fail);
        subscriptions.add(subscription);
        unsubscribe.complete(() -> {
            subscriptions.remove(subscription);
            try {
                leave.run();
            } finally {
                balancer.stop();
            }
        });
        if (queue.request()) {
            balancer.start();
        }
        return subscription;
    }

    @Override
    public void send(List<Outgoing> batch) {
        batch.forEach(this::send);
    }

    void send(Outgoing message) {
        int mark =
                ReplyPacer.isLargeReply(message) ? message.replyTo().address().lastIndexOf("." + PACED) : -1;
        try {
            if (mark < 0) {
                publish(message);
            } else {
                pacer.send(message.replyTo().address().substring(0, mark), message);
            }
        } catch (NotSentException e) {
            message.handBack(e);
        } catch (MessagingException e) {
            message.fail(e);
        }
    }

    @Override
    public void publish(Outgoing message) {
        client.publish(
                message.kind() == Outgoing.Kind.REPLY ? message.replyTo().address() : message.pattern(),
                message.kind() == Outgoing.Kind.REQUEST ? inbox + message.id() : null,
                HeaderText.of(message),
                message.body());
        backlog.published(message);
    }

    @Override
    public CompletionStage<?> publishForReceipt(Outgoing reply) {
        CompletionStage<?> receipt =
                client.ask(reply.replyTo().address(), HeaderText.of(reply), reply.body(), ReplyPacer.RECEIPT_TIMEOUT);
        backlog.published(reply);
        return receipt;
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
        long began = System.nanoTime();
        pacer.awaitEmpty(grace);
        client.close(grace.minusNanos(System.nanoTime() - began));
        MessagingException closed = new TransportUnavailableException("The connection to NATS is closed");
        subscriptions.forEach(subscription -> subscription.fail(closed));
    }

    /** False if the reply asks for a receipt at a subject that is no inbox here. */
    private boolean sendReceipt(Message reply) {
        ReplyAddress asker = client.replies().address(reply.getReplyTo());
        if (asker != null) {
            client.publish(asker.address(), null, null, new byte[0]);
        }
        return asker != null || reply.getReplyTo() == null;
    }
}
