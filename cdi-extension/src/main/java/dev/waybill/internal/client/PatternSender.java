package dev.waybill.internal.client;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessageTimeoutException;
import dev.waybill.MessagingException;
import dev.waybill.internal.connection.OutgoingMessage;
import dev.waybill.internal.connection.ReconnectingTransport;
import dev.waybill.internal.connection.SendWindow;
import dev.waybill.internal.plan.ClientPlan;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.internal.transaction.Enlistment;
import dev.waybill.internal.transaction.Transactions;
import dev.waybill.spi.Text;
import dev.waybill.spi.Wire;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends one pattern, within its window and timeouts. */
final class PatternSender {
    private final ClientPlan plan;
    private final ReconnectingTransport connection;
    private final Clients.Context context;
    private final SendWindow window;
    private final @Nullable OutboxWriter outbox;

    PatternSender(
            ClientPlan plan, ReconnectingTransport connection, @Nullable OutboxWriter outbox, Clients.Context context) {
        this(
                plan,
                connection,
                outbox,
                context,
                connection.newWindow(plan.maxInFlight(), plan.maxBuffered(), context.time()));
    }

    private PatternSender(
            ClientPlan plan,
            ReconnectingTransport connection,
            @Nullable OutboxWriter outbox,
            Clients.Context context,
            SendWindow window) {
        this.outbox = outbox;
        this.plan = plan;
        this.connection = connection;
        this.context = context;
        this.window = window;
    }

    /** A sender of another name, with the same settings and within the same window. */
    PatternSender renamed(String pattern, @Nullable String topic) {
        return new PatternSender(plan.renamed(pattern, topic), connection, outbox, context, window);
    }

    ClientPlan plan() {
        return plan;
    }

    ReconnectingTransport connection() {
        return connection;
    }

    /** Leaves an event to the outbox, or to the commit of the caller's transaction. False if it is to be sent now. */
    boolean defer(OutgoingMessage.Content event, Function<OutgoingMessage.Content, Runnable> publish) {
        if (outbox != null) {
            checkSize("The payload has ", event.body().length);
            outbox.write(new PendingCall(
                    this,
                    false,
                    withTopic(event),
                    context.time(),
                    context.time().nanoTime()));
            return true;
        }
        Enlistment transaction = context.transactions().managed().current();
        if (transaction == null) {
            return false;
        }
        transaction.weigh(window, event.body().length, sum -> checkSize("This transaction's events have ", sum));
        transaction.hold(() -> publish.apply(event));
        return true;
    }

    /** Keeps the caller's transaction from committing without an event whose failure only a stage shows. */
    void failTransaction(RuntimeException cause) {
        Transactions transactions = context.transactions();
        try {
            Enlistment transaction = outbox == null ? transactions.managed().current() : transactions.current();
            if (transaction != null) {
                transaction.fail(cause);
            }
        } catch (MessagingException ignored) {
            // It is rolling back already.
        }
    }

    /** A row must name its topic itself, since it may be relayed by a release that does not know it. */
    private OutgoingMessage.Content withTopic(OutgoingMessage.Content event) {
        if (plan.topic() == null) {
            return event;
        }
        Map<String, String> headers = new HashMap<>(event.headers());
        headers.put(Wire.TOPIC, plan.destination());
        return new OutgoingMessage.Content(event.id(), event.pattern(), event.contentType(), headers, event.body());
    }

    private void checkSize(String subject, long size) {
        if (size > plan.maxBuffered()) {
            throw new InvalidMessageException(subject + size + " bytes, and waybill.client." + plan.pattern()
                    + ".max-buffered is " + plan.maxBuffered());
        }
    }

    PendingCall send(OutgoingMessage.Content content, boolean request) throws InterruptedException {
        checkSize("The payload has ", content.body().length);
        Duration timeout = request ? plan.timeout() : plan.publishTimeout();
        if (timeout == null) {
            throw new MessagingException(
                    "Requests have no default timeout; set waybill.client." + plan.pattern() + ".timeout");
        }
        connection.open();
        Timekeeper time = context.time();
        PendingCall call = new PendingCall(this, request, content, time, time.nanoTime() + timeout.toNanos());
        Duration wait = timeout.compareTo(plan.publishTimeout()) < 0 ? timeout : plan.publishTimeout();
        if (!window.add(call, wait)) {
            throw new MessageTimeoutException("'" + plan.pattern()
                    + "' was not sent: its max-in-flight or max-buffered " + "stayed full for " + Text.of(wait));
        }
        if (request) {
            context.pendingRequests().add(call);
        }
        if (!call.hasEnded()) {
            connection.send(call);
        }
        if (call.hasEnded()) {
            // It may have expired before it was registered and queued above.
            connection.withdraw(call);
            context.pendingRequests().remove(call);
        }
        return call;
    }

    void ended(PendingCall call) {
        context.pendingRequests().remove(call);
        window.remove(call);
    }

    void confirmed() {
        context.onConfirm().accept(plan.destination());
    }
}
