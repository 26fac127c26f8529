package dev.waybill.rabbitmq;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.waybill.MessagingException;
import dev.waybill.NoRouteException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Outgoing;
import dev.waybill.spi.Transport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Sends events, requests and replies, each kind on a channel of its own, so that a closed or throttled one holds up no
 * other. One thread sends at a time.
 */
final class Sender {
    private static final int FITS_ANY_SOCKET_BUFFER = 4096;

    private final Link link;
    private final Topology topology;
    private final String exchange;
    private final Transport.Listener listener;
    private final SizeLimit sizeLimit;
    private volatile ConfirmedChannel events;
    private volatile ConfirmedChannel requests;
    private Channel replies;

    Sender(Link link, Topology topology, String exchange, Transport.Listener listener) throws IOException {
        this.link = link;
        this.topology = topology;
        this.exchange = exchange;
        this.listener = listener;
        this.sizeLimit = new SizeLimit(link);
        this.events = new ConfirmedChannel(link);
        this.requests = requestChannel(link, listener);
        this.replies = link.channel();
    }

    void send(List<Outgoing> batch) {
        try {
            // Separate channels keep no order between kinds anyway, so each kind goes in one write.
            Map<Outgoing.Kind, List<Sent>> runs = new EnumMap<>(Outgoing.Kind.class);
            for (Outgoing message : batch) {
                try {
                    Publication publication = Publication.of(message, exchange, link.frameMax());
                    sizeLimit.check(message.body());
                    runs.computeIfAbsent(message.kind(), kind -> new ArrayList<>())
                            .add(new Sent(message, publication));
                } catch (MessagingException e) {
                    message.fail(e);
                }
            }
            for (List<Sent> run : runs.values()) {
                write(run);
            }
        } catch (IOException | ShutdownSignalException | MessagingException e) {
            TransportUnavailableException failure = Faults.unavailable("Cannot send to RabbitMQ", e);
            batch.forEach(message -> message.fail(failure));
            throw failure;
        }
    }

    /** A small message cannot block on a socket whose earlier ones have all been read. */
    boolean trySend(Outgoing message, BooleanSupplier copiesConfirmed) {
        long bytes = message.body().length;
        for (Map.Entry<String, String> header : message.headers().entrySet()) {
            bytes += header.getKey().length() + 3L * header.getValue().length();
        }
        return bytes <= FITS_ANY_SOCKET_BUFFER
                && link.ifFree(() -> {
                    boolean quiet = events.isQuiet()
                            && requests.isQuiet()
                            && replies.isOpen()
                            && copiesConfirmed.getAsBoolean();
                    if (quiet) {
                        send(List.of(message));
                    }
                    return quiet;
                });
    }

    void awaitConfirms(long deadline) throws InterruptedException {
        events.awaitConfirms(deadline);
        requests.awaitConfirms(deadline);
    }

    void failAll(Throwable cause) {
        events.failAll(cause);
        requests.failAll(cause);
    }

    /** A deleted exchange is the usual reason for a closed channel, so reopening starts with the topology. */
    private void write(List<Sent> run) throws IOException {
        switch (run.get(0).message.kind()) {
            case EVENT -> {
                if (!events.isOpen()) {
                    topology.rebind();
                    events = new ConfirmedChannel(link);
                }
                events.publish(run);
            }
            case REQUEST -> {
                if (!requests.isOpen()) {
                    topology.rebind();
                    requests = requestChannel(link, listener);
                }
                requests.publish(run);
            }
            case REPLY -> writeReplies(run);
        }
    }

    private void writeReplies(List<Sent> run) throws IOException {
        if (!replies.isOpen()) {
            replies = link.channel();
        }
        try {
            link.batch(() -> {
                for (Sent reply : run) {
                    reply.publication().writeTo(replies);
                }
            });
            run.forEach(Sent::stored);
        } catch (ShutdownSignalException e) {
            run.forEach(reply -> reply.failed(Faults.unavailable("Cannot reply through RabbitMQ", e)));
        }
    }

    private static ConfirmedChannel requestChannel(Link link, Transport.Listener listener) throws IOException {
        ConfirmedChannel channel = new ConfirmedChannel(link);
        channel.receiveReplies(listener);
        return channel;
    }

    private final class Sent extends ConfirmedChannel.Pending {
        private final Outgoing message;

        Sent(Outgoing message, Publication publication) {
            super(publication);
            this.message = message;
        }

        @Override
        void stored() {
            message.confirm();
        }

        @Override
        void unroutable() {
            if (message.requiresConsumer()) {
                message.fail(new NoRouteException(message.pattern()));
            } else {
                message.confirm();
                listener.noResponder(message.id());
            }
        }

        @Override
        void failed(TransportUnavailableException failure) {
            message.fail(failure);
        }
    }
}
