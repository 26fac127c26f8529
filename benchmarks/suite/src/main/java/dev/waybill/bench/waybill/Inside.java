package dev.waybill.bench.waybill;

import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Setup;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;

/** Drives events from client to handler, in whatever container it is deployed to. */
@ApplicationScoped
public class Inside {
    void start(@Observes Startup event, Orders orders) {
        new Thread(() -> feed(orders), "feeder").start();
    }

    static void feed(Orders orders) {
        Order sample = Order.sample();
        for (int seq = 0; seq < Setup.count(); seq++) {
            orders.publish(sample.numbered(seq));
        }
    }
}
