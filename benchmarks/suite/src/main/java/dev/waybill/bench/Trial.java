package dev.waybill.bench;

import static org.awaitility.Awaitility.await;

import dev.waybill.Consumers;
import dev.waybill.DeadLetters;
import dev.waybill.bench.Case.Contender;
import dev.waybill.bench.Case.Work;
import dev.waybill.bench.measure.Callers;
import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Result;
import dev.waybill.bench.measure.Setup;
import dev.waybill.bench.waybill.Applications;
import dev.waybill.bench.waybill.Handlers;
import dev.waybill.bench.waybill.Orders;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs one contender once, on queues that Waybill declares and fills alike for all. */
final class Trial {
    private final Case job;
    private final Broker.Running broker;
    private final Contender contender;

    Trial(Case job, Broker.Running broker, Contender contender) {
        this.job = job;
        this.broker = broker;
        this.contender = contender;
    }

    Result run(List<String> jvmFlags) throws Exception {
        if (contender.work() == Work.SELF_CONTAINED) {
            return launch(jvmFlags);
        }
        if (contender.work() == Work.REQUEST) {
            application(Handlers.Echo.class).start().close();
            return launch(jvmFlags);
        }
        try (Application harness = application(Handlers.Discarding.class)
                .config("waybill.queue.autostart", false)
                .start()) {
            if (contender.work() == Work.BACKLOG) {
                fill(harness);
            }
            Result result = launch(jvmFlags);
            if (contender.work() == Work.PUBLISH) {
                long stored = harness.get(Consumers.class)
                        .create()
                        .drainOnce(Duration.ofHours(1))
                        .delivered();
                Callers.check(Math.toIntExact(result.total()), Math.toIntExact(stored));
            }
            return result;
        } finally {
            try (Application operator = application().start()) {
                operator.get(DeadLetters.class).retire(Setup.GROUP, Setup.EVENT);
            }
        }
    }

    private void fill(Application harness) throws Exception {
        Orders orders = harness.get(Orders.class);
        Order sample = Order.ofSize(contender.number("size", Order.USUAL_BYTES));
        int delayed = contender.number("delayed", 0);
        if (delayed > 0) {
            orders.fill(
                    sample,
                    delayed,
                    order -> orders.publishAsync(order, Duration.ofDays(1).plusSeconds(order.seq())));
            // The group postpones each as it reads it.
            Callers.check(
                    delayed,
                    Math.toIntExact(harness.get(Consumers.class)
                            .create()
                            .drainOnce(Duration.ofHours(1))
                            .retried()));
        }
        int keys = contender.number("keys", 0);
        orders.fill(
                sample,
                contender.number("count", 0),
                order -> keys == 0 ? orders.publishAsync(order) : orders.publishAsync(order, order.seq() % keys));
    }

    private Application.Builder application(Class<?>... beans) {
        return Applications.of(broker.url(), job.broker().type, beans);
    }

    private Result launch(List<String> jvmFlags) throws IOException {
        Path scratch = Files.createTempDirectory("waybill-bench");
        List<String> command = new ArrayList<>(List.of(ChildProcess.jdkTool("java"), "-Xms2g", "-Xmx2g"));
        command.addAll(jvmFlags);
        Map<String, Object> parameters = new HashMap<>(contender.parameters());
        parameters.put("url", broker.url());
        parameters.put("type", job.broker().type);
        parameters.put("port", broker.server() == null ? 0 : broker.server().port());
        parameters.forEach((key, value) -> command.add("-Dbench." + key + "=" + value));
        command.addAll(contender.launch().arguments(scratch));
        try (ChildProcess process = ChildProcess.start(new ProcessBuilder(command))) {
            Result result = awaitResult(process);
            if (!jvmFlags.isEmpty()) {
                // So that a profiler can write its recording.
                process.terminate();
            }
            return result;
        } finally {
            Scratch.deleteTree(scratch);
        }
    }

    private Result awaitResult(ChildProcess process) {
        await().atMost(Duration.ofSeconds(90))
                .pollInterval(Duration.ofMillis(200))
                .until(() -> !process.isAlive()
                        || Result.in(process.output()).isPresent()
                        || process.output().contains("Exception in thread \"main\""));
        return Result.in(process.output())
                .orElseThrow(
                        () -> new IllegalStateException(contender.name() + " gave no result:\n" + process.output()));
    }
}
