package dev.waybill.internal.client;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessageTimeoutException;
import dev.waybill.MessagingException;
import dev.waybill.internal.link.Envelope;
import dev.waybill.internal.link.Link;
import dev.waybill.internal.plan.ClientPlan;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.internal.transaction.Enlistment;
import dev.waybill.internal.transaction.Transactions;
import dev.waybill.spi.Text;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends one pattern, within its window and timeouts. */
final class Sender {
    private final ClientPlan plan;
    private final Link link;
    private final Clients.Context context;
    private final Window window;
    private final @Nullable OutboxWriter outbox;

    Sender(ClientPlan plan, Link link, @Nullable OutboxWriter outbox, Clients.Context context) {
        this.outbox = outbox;
        this.plan = plan;
        this.link = link;
        this.context = context;
        this.window = new Window(plan, context.time());
    }

    ClientPlan plan() {
        return plan;
    }

    Link link() {
        return link;
    }

    /** Leaves an event to the outbox, or to the commit of the caller's transaction. False if it is to be sent now. */
    boolean defer(Envelope.Content event, Function<Envelope.Content, Runnable> publish) {
        if (outbox != null) {
            checkSize("The payload has ", event.body().length);
            outbox.write(
                    new Call(this, false, event, context.time(), context.time().nanoTime()));
            return true;
        }
        Enlistment transaction = context.transactions().managed().current();
        if (transaction == null) {
            return false;
        }
        transaction.weigh(this, event.body().length, sum -> checkSize("This transaction's events have ", sum));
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

    private void checkSize(String subject, long size) {
        if (size > plan.maxBuffered()) {
            throw new InvalidMessageException(subject + size + " bytes, and waybill.client." + plan.pattern()
                    + ".max-buffered is " + plan.maxBuffered());
        }
    }

    Call send(Envelope.Content content, boolean request) throws InterruptedException {
        checkSize("The payload has ", content.body().length);
        Duration timeout = request ? plan.timeout() : plan.publishTimeout();
        if (timeout == null) {
            throw new MessagingException(
                    "Requests have no default timeout; set waybill.client." + plan.pattern() + ".timeout");
        }
        link.open();
        Timekeeper time = context.time();
        Call call = new Call(this, request, content, time, time.nanoTime() + timeout.toNanos());
        Duration wait = timeout.compareTo(plan.publishTimeout()) < 0 ? timeout : plan.publishTimeout();
        if (!window.enter(call, wait)) {
            throw new MessageTimeoutException("'" + plan.pattern()
                    + "' was not sent: its max-in-flight or max-buffered " + "stayed full for " + Text.of(wait));
        }
        if (request) {
            context.correlations().add(call);
        }
        if (!call.hasEnded()) {
            link.send(call);
        }
        if (call.hasEnded()) {
            // It may have expired before it was entered above.
            link.withdraw(call);
            context.correlations().remove(call);
        }
        return call;
    }

    void ended(Call call) {
        context.correlations().remove(call);
        window.leave(call);
    }

    void confirmed() {
        context.onConfirm().accept(plan.pattern());
    }
}
