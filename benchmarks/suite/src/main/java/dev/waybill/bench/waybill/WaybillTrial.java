package dev.waybill.bench.waybill;

import dev.waybill.Consumers;
import dev.waybill.DeadLetters;
import dev.waybill.bench.measure.Callers;
import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Pipeline;
import dev.waybill.bench.measure.Rehearsal;
import dev.waybill.bench.measure.Result;
import dev.waybill.bench.measure.Setup;
import dev.waybill.bench.measure.Stopwatch;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import java.time.Duration;

/** The entry point of Waybill's JVM. The first argument names the work. */
public final class WaybillTrial {
    private static final Duration AMPLE = Duration.ofHours(1);
    private static final LogCapture LOG = new LogCapture();

    private WaybillTrial() {}

    public static void main(String[] arguments) throws Exception {
        LOG.mute();
        Order sample = Order.sample();
        if (Setup.number("rehearse", 0) > 0) {
            rehearse();
        }
        switch (arguments[0]) {
            case "consume" -> Applications.of(Handlers.Single.class).start();
            case "ordered" ->
                Applications.of(Handlers.Single.class)
                        .config("waybill.queue.ordered", true)
                        .start();
            case "batch" -> Applications.of(Handlers.Batched.class).start();
            case "retry" ->
                Applications.of(Handlers.Flaky.class)
                        .config("waybill.queue.retry-delay", "50ms")
                        .start();
            case "idle" ->
                Applications.of(Handlers.Single.class)
                        .beans(Generated.handlers(200))
                        .start();
            case "drain" ->
                manual(Handlers.Single.class).get(Consumers.class).create().drainOnce(AMPLE);
            case "replay" -> replay(manual(Handlers.Refusing.class));
            case "publish" -> publish(Applications.of().start().get(Orders.class), sample);
            case "request" -> {
                Orders orders = Applications.of(Handlers.Echo.class).start().get(Orders.class);
                Callers.time(seq ->
                        Callers.check(seq, orders.ask(sample.numbered(seq)).seq()));
            }
            case "through" ->
                Inside.feed(Applications.of(Handlers.Single.class).start().get(Orders.class));
            case "observed" ->
                Inside.feed(Observed.with(Applications.of(Handlers.Single.class), Setup.number("sampled", 0))
                        .start()
                        .get(Orders.class));
            case "deploy" -> Generated.timeDeployment(Setup.count());
            default -> throw new IllegalArgumentException("No such work: " + arguments[0]);
        }
    }

    private static void rehearse() throws InterruptedException {
        try (Application application = Applications.of("memory:", "memory", DispatchBenchmark.Empty.class)
                .start()) {
            Orders orders = application.get(Orders.class);
            Rehearsal.run((order, json) -> orders.publish(order));
        }
    }

    private static Application manual(Class<?> handler) {
        return Applications.of(handler).config("waybill.queue.autostart", false).start();
    }

    private static void publish(Orders orders, Order sample) throws Exception {
        if (Setup.number("pipelined", 0) == 0) {
            Callers.time(seq -> orders.publish(sample.numbered(seq)));
        } else {
            Pipeline pipeline = new Pipeline();
            Callers.time(seq -> pipeline.send(() -> orders.publishAsync(sample.numbered(seq))), pipeline);
        }
    }

    private static void replay(Application application) {
        application.get(Consumers.class).create().drainOnce(AMPLE);
        Stopwatch watch = new Stopwatch();
        long replayed = application.get(DeadLetters.class).replayAll(Setup.EVENT);
        Result result = watch.stop(replayed, replayed, 0);
        Callers.check(Setup.count(), (int) replayed);
        result.print();
    }
}
