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
 * cannot send a ping when its connection is idle, which is how a silent link is noticed here.
 */
final class Subscriber {
    private static final int PING_MILLIS = 1000;
    private static final int LEAVE_MILLIS = 1000;

    private final Connection connection;
    private final int timeoutMillis;
    private final Map<String, List<Consumer<Fields>>> sinks = new ConcurrentHashMap<>();
    // Redis answers in order, so each answer belongs to the oldest question.
    private final Queue<Question> unanswered = new ConcurrentLinkedQueue<>();
    private final ReentrantLock writing = new ReentrantLock();
    private final ReentrantLock changing = new ReentrantLock();

    Subscriber(Connection connection, int timeoutMillis) {
        this.connection = connection;
        this.timeoutMillis = timeoutMillis;
    }

    /** Returns once the server has subscribed. */
    void subscribe(String channel, Consumer<Fields> sink) {
        List<Consumer<Fields>> listening = sinks.computeIfAbsent(channel, unused -> new CopyOnWriteArrayList<>());
        changing.lock();
        try {
            listening.add(sink);
            ask(Command.of(SUBSCRIBE, channel)).await(timeoutMillis);
        } catch (RuntimeException | Error e) {
            listening.remove(sink);
            throw e;
        } finally {
            changing.unlock();
        }
    }

    /** Returns once the sink has had all that was published before. */
    void unsubscribe(String channel, Consumer<Fields> sink) {
        List<Consumer<Fields>> listening = requireNonNull(sinks.get(channel));
        changing.lock();
        try {
            ask(listening.size() == 1 ? Command.of(UNSUBSCRIBE, channel) : Command.of(PING))
                    .await(LEAVE_MILLIS);
        } finally {
            try {
                listening.remove(sink);
            } finally {
                changing.unlock();
            }
        }
    }

    /** Reads until the connection fails or falls silent, and then throws. */
    void listen() {
        try {
            while (true) {
                if (!connection.awaitInput(PING_MILLIS)) {
                    ask(Command.of(PING));
                }
                Command next = Command.of(SUBSCRIBE);
                connection.read(next);
                if (next.refusal() == null
                        && next.reply() instanceof List<?> push
                        && Replies.text(push.get(0)).equals("message")) {
                    Fields message = Frame.decode((byte[]) push.get(2));
                    sinks.getOrDefault(Replies.text(push.get(1)), List.of()).forEach(sink -> sink.accept(message));
                } else {
                    unanswered.remove().answer().complete(next);
                }
            }
        } finally {
            unanswered.forEach(question ->
                    question.answer().completeExceptionally(new IllegalStateException("The connection has ended")));
        }
    }

    private Question ask(Command command) {
        Question question = new Question(new CompletableFuture<>());
        writing.lock();
        try {
            unanswered.add(question);
            connection.write(List.of(command));
            return question;
        } catch (RuntimeException | Error e) {
            // The command may be half written or not at all, so replies could no longer be matched to commands.
            IOUtils.closeQuietly(connection.socket());
            throw e;
        } finally {
            writing.unlock();
        }
    }

    private record Question(CompletableFuture<Command> answer) {
        void await(int millis) {
            try {
                answer.get(millis, TimeUnit.MILLISECONDS).reply();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new TransportUnavailableException("Interrupted while changing a subscription", e);
            } catch (ExecutionException | TimeoutException e) {
                throw new TransportUnavailableException("Redis did not confirm the change of a subscription", e);
            }
        }
    }
}
