package dev.waybill.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.MessagingException;
import dev.waybill.Settlement;
import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.connection.MessageIds;
import dev.waybill.internal.connection.OutgoingMessage;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.connection.SendWindow;
import dev.waybill.internal.dispatch.Dispatcher;
import dev.waybill.internal.dispatch.HandlerTimeout;
import dev.waybill.internal.dispatch.ReceivedMessage;
import dev.waybill.internal.plan.QueuePlan;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A broadcast between the live replicas of a group. Each message is one line of words, and begins with its sender's name and
 * a verb. A verb that this release does not know is ignored.
 */
public final class GroupChannel implements Dispatcher {
    private static final Duration SEND_TIMEOUT = Duration.ofSeconds(10);
    private static final int MAX_BYTES = 1 << 20;

    private final String self;
    private final String pattern;
    private final ReconnectingTransport connection;
    private final Timekeeper time;
    private final SendWindow window;
    private final Map<String, BiConsumer<String, List<String>>> listeners = new ConcurrentHashMap<>();

    public GroupChannel(String self, QueuePlan plan, ReconnectingTransport connection, Timekeeper time) {
        this.self = self;
        this.pattern = plan.spec().pattern();
        this.connection = connection;
        this.time = time;
        window = connection.newWindow(1000, 16L * MAX_BYTES, time);
    }

    /** The listener hears the other replicas, and gets the words after the verb. */
    void on(String verb, Consumer<List<String>> listener) {
        onFrom(verb, (sender, words) -> listener.accept(words));
    }

    /** The same, with the sender's name. */
    void onFrom(String verb, BiConsumer<String, List<String>> listener) {
        listeners.put(verb, listener);
    }

    boolean isConnected() {
        return connection.trouble().isEmpty();
    }

    /** Completes when the broker has the message, or fails with a {@link MessagingException}. */
    CompletableFuture<?> tell(String verb, List<String> words) {
        Line line = new Line(self + " " + verb + " " + String.join(" ", words));
        try {
            if (window.add(line, Duration.ZERO)) {
                connection.send(line);
            } else {
                line.fail(connection.unavailable());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            line.fail(new TransportUnavailableException("Interrupted", e));
        }
        return line.sent;
    }

    @Override
    public void dispatch(List<? extends ReceivedMessage> messages, HandlerTimeout handlerTimeout) {
        handlerTimeout.end();
        byte[] body = messages.get(0).delivery().body();
        List<String> words = body.length > MAX_BYTES
                ? List.of()
                : List.of(new String(body, UTF_8).strip().split(" ", -1));
        if (words.size() > 2 && !words.get(0).equals(self)) {
            listeners
                    .getOrDefault(words.get(1), (sender, unknown) -> {})
                    .accept(words.get(0), words.subList(2, words.size()));
        }
    }

    @Override
    public int batchSize() {
        return 1;
    }

    @Override
    public boolean together(ReceivedMessage first, ReceivedMessage next) {
        return false;
    }

    @Override
    public boolean postponeIfEarly(ReceivedMessage message) {
        return false;
    }

    /** One line for all, so that a resume never overtakes its pause. */
    @Override
    public String keyOf(ReceivedMessage message) {
        return pattern;
    }

    /** A broadcast has no dead letters. */
    @Override
    public void stored(ReceivedMessage message, Settlement.Dead death) {}

    /** Like a replica that was away, this one then misses the message. */
    @Override
    public void dropped(ReceivedMessage message) {}

    private final class Line extends OutgoingMessage {
        private final CompletableFuture<Boolean> sent = new CompletableFuture<>();

        Line(String text) {
            super(
                    new Content(MessageIds.next(), pattern, "text/plain", Map.of(), text.getBytes(UTF_8)),
                    time,
                    time.nanoTime() + SEND_TIMEOUT.toNanos());
        }

        @Override
        public Kind kind() {
            return Kind.EVENT;
        }

        @Override
        public boolean requiresConsumer() {
            return false;
        }

        @Override
        public void confirm() {
            window.remove(this);
            sent.complete(true);
        }

        @Override
        public void fail(MessagingException failure) {
            window.remove(this);
            sent.completeExceptionally(failure);
        }

        @Override
        protected void expire() {
            connection.withdraw(this);
            fail(new TransportUnavailableException("No confirm came within " + Text.of(SEND_TIMEOUT)));
        }
    }
}
