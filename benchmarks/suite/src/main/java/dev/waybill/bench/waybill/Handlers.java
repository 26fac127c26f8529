package dev.waybill.bench.waybill;

import dev.waybill.Batch;
import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import dev.waybill.PermanentFailure;
import dev.waybill.bench.measure.Backlog;
import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Setup;
import jakarta.enterprise.context.ApplicationScoped;

/** The handlers, of which each trial deploys one. */
public final class Handlers {
    private Handlers() {}

    /** Handles each event. */
    @ApplicationScoped
    public static class Single {
        private final Backlog backlog = new Backlog();

        @EventPattern(Setup.EVENT)
        void handle(Order order) {
            backlog.handled(order.seq());
        }
    }

    /** Handles batches. */
    @ApplicationScoped
    public static class Batched {
        private final Backlog backlog = new Backlog();

        @EventPattern(Setup.EVENT)
        void handle(Batch<Order> orders) {
            orders.forEach(order -> backlog.handled(order.seq()));
        }
    }

    /** Fails every other event once. */
    @ApplicationScoped
    public static class Flaky {
        private final Backlog backlog = new Backlog();

        @EventPattern(Setup.EVENT)
        void handle(MessageContext<Order> message) {
            if (message.attempt() == 1 && message.payload().seq() % 2 == 0) {
                throw new IllegalStateException("failing on purpose");
            }
            backlog.handled(message.payload().seq());
        }
    }

    /** Makes every event a dead letter. */
    @ApplicationScoped
    public static class Refusing {
        @EventPattern(Setup.EVENT)
        void handle() {
            throw new PermanentFailure("refused on purpose");
        }
    }

    /** Only gives the event queue a reason to exist. */
    @ApplicationScoped
    public static class Discarding {
        @EventPattern(Setup.EVENT)
        void handle() {}
    }

    /** Answers each request with itself. */
    @ApplicationScoped
    public static class Echo {
        @MessagePattern(Setup.REQUEST)
        Order answer(Order order) {
            return order;
        }
    }
}
