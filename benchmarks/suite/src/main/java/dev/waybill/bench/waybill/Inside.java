package dev.waybill.bench.waybill;

import dev.waybill.bench.measure.Backlog;
import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Setup;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import java.util.concurrent.locks.LockSupport;

/** Drives events from client to handler, in whatever container it is deployed to. */
@ApplicationScoped
public class Inside {
    private static final int LEAD = 10_000;

    void start(@Observes Startup event, Orders orders) {
        new Thread(() -> feed(orders), "feeder").start();
    }

    static void feed(Orders orders) {
        Order sample = Order.sample();
        for (int seq = 0; seq < Setup.count(); seq++) {
            orders.publish(sample.numbered(seq));
            // A client that outruns the handler would fill the heap.
            while (seq % 1000 == 0 && seq - Backlog.handledSoFar() > LEAD) {
                LockSupport.parkNanos(1_000_000);
            }
        }
    }
}
