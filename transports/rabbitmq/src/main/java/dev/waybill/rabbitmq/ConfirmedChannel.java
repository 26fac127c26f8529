package dev.waybill.rabbitmq;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.Return;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Monitors;
import dev.waybill.spi.PartlyStoredException;
import dev.waybill.spi.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/** A channel in confirm mode, which reports the outcome of each publish. When it closes, its owner opens another. */
final class ConfirmedChannel {
    /** A full queue refuses sends too, and must not cost a new channel for each. */
    private static final long SHORTEST_LIFE_NANOS = Duration.ofSeconds(1).toNanos();

    private static final long LONGEST_DRAIN_NANOS = Duration.ofSeconds(10).toNanos();

    private final AmqpConnection connection;
    private final Channel channel;
    private final ReentrantLock writing = new ReentrantLock();
    /** By sequence number, ascending. Its monitor is never held during a write, since the socket's reader takes it. */
    private final Map<Long, Pending> unconfirmed = new LinkedHashMap<>();
    /** Those that the reader has removed and is reporting on, so that {@link #failAll} finds them if it dies. */
    private volatile List<Pending> reporting = List.of();

    private final long openedAt = System.nanoTime();
    private volatile boolean refused;

    ConfirmedChannel(AmqpConnection connection) throws IOException {
        this.connection = connection;
        this.channel = connection.channel();
        channel.addReturnListener(this::returned);
        channel.addConfirmListener(
                (sequence, multiple) -> report(sequence, multiple, Pending::confirmed), (sequence, multiple) -> {
                    refused = true;
                    report(sequence, multiple, Pending::refused);
                });
        channel.addShutdownListener(this::failAll);
        channel.confirmSelect();
    }

    /** Direct reply-to works only on the channel that sends the requests, and needs its consumer first. */
    void receiveReplies(Transport.Listener listener) throws IOException {
        channel.basicConsume(Names.DIRECT_REPLY_TO, true, new DefaultConsumer(channel) {
            @Override
            public void handleDelivery(String tag, Envelope envelope, BasicProperties properties, byte[] body) {
                String correlationId = properties.getCorrelationId();
                if (correlationId != null) {
                    listener.reply(correlationId, new AmqpMessage(properties, body, null));
                }
            }
        });
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    boolean hasRefused() {
        return refused;
    }

    /**
     * Closes the channel if the broker has refused a message on it, once it has answered all others. On RabbitMQ 3.10, a channel
     * that first used a queue while its leader was down refuses every message for it until that node returns.
     */
    void closeIfRefusing() {
        if (refused && System.nanoTime() - openedAt > SHORTEST_LIFE_NANOS) {
            // Messages on a new channel could overtake those that are still unanswered.
            awaitConfirms(System.nanoTime() + LONGEST_DRAIN_NANOS);
            if (isIdle()) {
                AmqpConnection.close(channel);
            }
        }
    }

    /** Whether the broker has read and answered all that was written. */
    boolean isIdle() {
        synchronized (unconfirmed) {
            return unconfirmed.isEmpty() && isOpen();
        }
    }

    Optional<Pending> oldestUnconfirmed() {
        synchronized (unconfirmed) {
            return unconfirmed.values().stream().findFirst();
        }
    }

    /** Writes the batch in order. A failure is reported to its messages and not thrown. */
    void publish(List<? extends Pending> batch) {
        writing.lock();
        try {
            long sequence = channel.getNextPublishSeqNo();
            synchronized (unconfirmed) {
                for (Pending pending : batch) {
                    unconfirmed.put(sequence++, pending);
                }
            }
            connection.batch(() -> {
                for (Pending pending : batch) {
                    pending.publication.writeTo(channel);
                }
            });
        } catch (IOException | RuntimeException e) {
            // The client counts even a publish that it did not write, so later confirms would name the wrong messages.
            failAll(e);
            AmqpConnection.close(channel);
        } catch (Error e) {
            connection.fail(e);
            failAll(e);
            throw e;
        } finally {
            writing.unlock();
        }
    }

    /** Waits until nothing is unconfirmed, or the {@link System#nanoTime} deadline has come. */
    void awaitConfirms(long deadline) {
        synchronized (unconfirmed) {
            Monitors.await(unconfirmed, unconfirmed::isEmpty, Duration.ofNanos(deadline - System.nanoTime()));
        }
    }

    /** It removes a message only after the report, so a second call finishes what an Error cut short. */
    void failAll(Throwable cause) {
        List<Pending> unreported;
        Map<Long, Pending> open;
        synchronized (unconfirmed) {
            unreported = reporting;
            open = new LinkedHashMap<>(unconfirmed);
        }
        TransportUnavailableException failure =
                AmqpErrors.unavailable("RabbitMQ did not confirm the message, and may or may not have it", cause);
        unreported.forEach(pending -> pending.failed(failure));
        open.values().forEach(pending -> pending.failed(failure));
        synchronized (unconfirmed) {
            open.forEach(unconfirmed::remove);
            unconfirmed.notifyAll();
        }
    }

    /**
     * A return comes before its confirm and has no sequence number, so every message that matches is marked. Marking
     * too many only repeats a message, while missing one would lose it.
     */
    private void returned(Return returned) {
        synchronized (unconfirmed) {
            for (Pending pending : unconfirmed.values()) {
                pending.returned |= pending.publication.matches(returned);
            }
        }
    }

    private void report(long sequence, boolean multiple, Consumer<Pending> outcome) {
        List<Pending> answered = new ArrayList<>();
        synchronized (unconfirmed) {
            reporting = answered;
            if (multiple) {
                for (var entries = unconfirmed.entrySet().iterator(); entries.hasNext(); ) {
                    Map.Entry<Long, Pending> entry = entries.next();
                    if (entry.getKey() > sequence) {
                        break;
                    }
                    answered.add(entry.getValue());
                    entries.remove();
                }
            } else {
                Long key = sequence;
                Pending pending = unconfirmed.get(key);
                if (pending != null) {
                    answered.add(pending);
                    unconfirmed.remove(key);
                }
            }
            if (unconfirmed.isEmpty()) {
                unconfirmed.notifyAll();
            }
        }
        answered.forEach(outcome);
        reporting = List.of();
    }

    /**
     * A publication that awaits its confirm. Only the first report counts. Reports come on the socket's reader, and
     * must not block.
     */
    abstract static class Pending {
        private final Publication publication;
        private boolean returned;

        Pending(Publication publication) {
            this.publication = publication;
        }

        final Publication publication() {
            return publication;
        }

        abstract void stored();

        abstract void unroutable();

        abstract void failed(TransportUnavailableException failure);

        private void confirmed() {
            if (returned) {
                unroutable();
            } else {
                stored();
            }
        }

        private void refused() {
            failed(new PartlyStoredException("RabbitMQ refused the message for '" + publication.routingKey()
                    + "': a queue is full (max-length) or has no leader. Other queues may have stored it"));
        }
    }
}
