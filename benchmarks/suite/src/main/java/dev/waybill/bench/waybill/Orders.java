package dev.waybill.bench.waybill;

import dev.waybill.Delay;
import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import dev.waybill.OrderingKey;
import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Pipeline;
import dev.waybill.bench.measure.Setup;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;

/** The client. */
@MessageClient
public interface Orders {
    @EventPattern(Setup.EVENT)
    void publish(Order order);

    @EventPattern(Setup.EVENT)
    CompletionStage<Void> publishAsync(Order order);

    @EventPattern(Setup.EVENT)
    CompletionStage<Void> publishAsync(Order order, @OrderingKey int key);

    @EventPattern(Setup.EVENT)
    CompletionStage<Void> publishAsync(Order order, @Delay Duration delay);

    @MessagePattern(Setup.REQUEST)
    Order ask(Order order);

    /** Publishes numbered orders, and returns when all are confirmed. */
    default void fill(Order sample, int count, Function<Order, CompletionStage<Void>> publish) throws Exception {
        try (Pipeline pipeline = new Pipeline()) {
            for (int seq = 0; seq < count; seq++) {
                Order order = sample.numbered(seq);
                pipeline.send(() -> publish.apply(order));
            }
        }
    }
}
