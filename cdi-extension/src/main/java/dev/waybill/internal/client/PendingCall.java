package dev.waybill.internal.client;

import static java.util.Objects.requireNonNull;

import dev.waybill.MessageTimeoutException;
import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.connection.OutgoingMessage;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.plan.ClientPlan;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Text;
import dev.waybill.spi.Wire;
import dev.waybill.spi.WireMessage;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One event or request in flight. However it ends, it leaves the pending requests and the window before it completes. */
final class PendingCall extends OutgoingMessage {
    private final PatternSender sender;
    private final boolean request;
    private final AtomicBoolean ended = new AtomicBoolean();
    private final CompletableFuture<@Nullable WireMessage> outcome = new CompletableFuture<>();

    PendingCall(PatternSender sender, boolean request, Content content, Timekeeper time, long deadline) {
        super(content, time, deadline);
        this.sender = sender;
        this.request = request;
    }

    /** The reply, or null for an event. It may complete on a broker's thread, so user code must not be chained to it. */
    CompletableFuture<@Nullable WireMessage> outcome() {
        return outcome;
    }

    ReconnectingTransport connection() {
        return sender.connection();
    }

    @Override
    protected boolean hasEnded() {
        return ended.get();
    }

    @Override
    public Kind kind() {
        return request ? Kind.REQUEST : Kind.EVENT;
    }

    @Override
    public @Nullable String exchange() {
        return sender.plan().exchange();
    }

    @Override
    public String routingKey() {
        return sender.plan().routingKey();
    }

    @Override
    public boolean requiresConsumer() {
        return request || sender.plan().requireConsumer();
    }

    @Override
    protected void sending() {
        if (request) {
            headers().put(Wire.TIMEOUT, Long.toString(timeLeft().toMillis()));
        }
    }

    @Override
    public void confirm() {
        if (!request && end()) {
            try {
                sender.confirmed();
            } finally {
                outcome.complete(null);
            }
        }
    }

    void answer(WireMessage reply) {
        if (end()) {
            outcome.complete(reply);
        }
    }

    @Override
    public void fail(MessagingException failure) {
        if (end()) {
            outcome.completeExceptionally(failure);
        }
    }

    void cancel() {
        connection().withdraw(this);
        fail(new MessagingException("The call to '" + pattern() + "' was cancelled"));
    }

    @Override
    protected void expire() {
        ClientPlan plan = sender.plan();
        String limit = Text.of(request ? requireNonNull(plan.timeout()) : plan.publishTimeout());
        if (!connection().withdraw(this)) {
            fail(new MessageTimeoutException(
                    "No " + (request ? "reply to '" : "confirm of '") + pattern() + "' came within " + limit));
            return;
        }
        String unsent = "'" + pattern() + "' was not sent within " + limit;
        fail(connection()
                .trouble()
                .<MessagingException>map(why -> new TransportUnavailableException(
                        unsent + ", as the " + connection().plan() + " is down: " + why))
                .orElseGet(() -> new MessageTimeoutException(unsent + ", as the broker is taking nothing")));
    }

    private boolean end() {
        if (ended.getAndSet(true)) {
            return false;
        }

        sender.ended(this);
        return true;
    }
}
