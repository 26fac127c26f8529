package dev.waybill.redis;

import static java.util.Objects.requireNonNull;
import static redis.clients.jedis.Protocol.Command.PING;
import static redis.clients.jedis.Protocol.Command.SUBSCRIBE;
import static redis.clients.jedis.Protocol.Command.UNSUBSCRIBE;

import dev.waybill.TransportUnavailableException;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import redis.clients.jedis.util.IOUtils;

/**
 * The one connection that receives the messages of all of a transport's channels.
 *
 * <p>{@code JedisPubSub} stops reading at any error reply, so one forbidden channel would end all subscriptions. It also
 * has no hook for an idle connection, on which this class sends a ping to detect a silent link.
 */
final class Subscriber {
    private static final int PING_MILLIS = 1000;
    private static final int UNSUBSCRIBE_MILLIS = 1000;

    private final RedisConnection connection;
    private final int timeoutMillis;
    private final Map<String, List<Consumer<RedisMessage>>> sinks = new ConcurrentHashMap<>();
    // Redis answers in order, so each reply belongs to the oldest pending command.
    private final Queue<PendingReply> pending = new ConcurrentLinkedQueue<>();
    private final ReentrantLock writeLock = new ReentrantLock();
    private final ReentrantLock subscriptionLock = new ReentrantLock();

    Subscriber(RedisConnection connection, int timeoutMillis) {
        this.connection = connection;
        this.timeoutMillis = timeoutMillis;
    }

    /** Returns once the server has subscribed. */
    void subscribe(String channel, Consumer<RedisMessage> sink) {
        List<Consumer<RedisMessage>> channelSinks =
                sinks.computeIfAbsent(channel, unused -> new CopyOnWriteArrayList<>());
        subscriptionLock.lock();
        try {
            channelSinks.add(sink);
            send(Command.of(SUBSCRIBE, channel)).await(timeoutMillis);
        } catch (RuntimeException | Error e) {
            channelSinks.remove(sink);
            throw e;
        } finally {
            subscriptionLock.unlock();
        }
    }

    /** Returns once the sink has received every earlier message. If the channel has other sinks, a PING confirms that. */
    void unsubscribe(String channel, Consumer<RedisMessage> sink) {
        List<Consumer<RedisMessage>> channelSinks = requireNonNull(sinks.get(channel));
        subscriptionLock.lock();
        try {
            send(channelSinks.size() == 1 ? Command.of(UNSUBSCRIBE, channel) : Command.of(PING))
                    .await(UNSUBSCRIBE_MILLIS);
        } finally {
            try {
                channelSinks.remove(sink);
            } finally {
                subscriptionLock.unlock();
            }
        }
    }

    /** Reads until the connection fails or falls silent, and then throws. */
    void listen() {
        try {
            while (true) {
                if (!connection.awaitInput(PING_MILLIS)) {
                    send(Command.of(PING));
                }
                Command next = Command.of(SUBSCRIBE);
                connection.read(next);
                if (next.error() == null
                        && next.reply() instanceof List<?> push
                        && Replies.text(push.get(0)).equals("message")) {
                    RedisMessage message = Frame.decode((byte[]) push.get(2));
                    sinks.getOrDefault(Replies.text(push.get(1)), List.of()).forEach(sink -> sink.accept(message));
                } else {
                    pending.remove().future().complete(next);
                }
            }
        } finally {
            pending.forEach(reply ->
                    reply.future().completeExceptionally(new IllegalStateException("The connection has ended")));
        }
    }

    private PendingReply send(Command command) {
        PendingReply reply = new PendingReply(new CompletableFuture<>());
        writeLock.lock();
        try {
            pending.add(reply);
            connection.write(List.of(command));
            return reply;
        } catch (RuntimeException | Error e) {
            // The command may not have been sent in full, so replies could no longer be matched to commands.
            IOUtils.closeQuietly(connection.socket());
            throw e;
        } finally {
            writeLock.unlock();
        }
    }

    private record PendingReply(CompletableFuture<Command> future) {
        void await(int millis) {
            try {
                future.get(millis, TimeUnit.MILLISECONDS).reply();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new TransportUnavailableException("Interrupted while changing a subscription", e);
            } catch (ExecutionException | TimeoutException e) {
                throw new TransportUnavailableException("Redis did not confirm the change of a subscription", e);
            }
        }
    }
}
