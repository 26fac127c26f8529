package dev.waybill.internal.client;

import dev.waybill.InvalidMessageException;
import dev.waybill.MessageTimeoutException;
import dev.waybill.MessagingException;
import dev.waybill.internal.link.Envelope;
import dev.waybill.internal.link.Link;
import dev.waybill.internal.plan.ClientPlan;
import dev.waybill.internal.report.Text;
import dev.waybill.internal.time.Timekeeper;
import java.time.Duration;

/** Sends one pattern, within its window and timeouts. */
final class Sender {
    private final ClientPlan plan;
    private final Link link;
    private final Clients.Context context;
    private final Window window;

    Sender(ClientPlan plan, Link link, Clients.Context context) {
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

    Call send(Envelope.Content content, boolean request) throws InterruptedException {
        int size = content.body().length;
        if (size > plan.maxBuffered()) {
            throw new InvalidMessageException("The payload has " + size + " bytes, and waybill.client." + plan.pattern()
                    + ".max-buffered is " + plan.maxBuffered());
        }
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
