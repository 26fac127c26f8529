package dev.waybill.bench.waybill;

import static java.util.Objects.requireNonNull;

import dev.waybill.Consumers;
import dev.waybill.EventConsumer;
import dev.waybill.EventPattern;
import dev.waybill.bench.measure.Callers;
import dev.waybill.bench.measure.Json;
import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Setup;
import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.codec.Codecs;
import dev.waybill.internal.codec.JsonLibrary;
import dev.waybill.internal.report.Problems;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** What a delivery costs beyond its codec: the read, the hand-over, the request context, the call and the ack. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms2g", "-Xmx2g"})
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class DispatchBenchmark {
    private static final int EVENTS = 50_000;

    private final byte[] json = Json.write(Order.sample());
    private final LogCapture log = new LogCapture();
    private Application application;
    private EventConsumer consumer;
    private Codec codec;

    /** Does nothing with a decoded, validated order. */
    @ApplicationScoped
    public static class Empty {
        @EventPattern(Setup.EVENT)
        void handle(Order order) {}
    }

    /** Refills the queue before each drain, outside the measured time. */
    @State(Scope.Thread)
    public static class Filled {
        @org.openjdk.jmh.annotations.Setup(Level.Invocation)
        public void fill(DispatchBenchmark benchmark) throws Exception {
            Orders orders = benchmark.application.get(Orders.class);
            orders.fill(Order.sample(), EVENTS, orders::publishAsync);
        }
    }

    /** Runs both benchmarks, and returns their table. */
    public static String report() throws RunnerException {
        var options = new OptionsBuilder()
                .include(DispatchBenchmark.class.getName())
                .verbosity(VerboseMode.SILENT)
                .shouldFailOnError(true);
        return new Runner(options.build())
                .run().stream()
                        .map(run -> run.getPrimaryResult())
                        .map(result -> String.format(
                                Locale.ROOT,
                                "%n| %s | %,.0f ± %,.0f |",
                                result.getLabel(),
                                result.getScore(),
                                result.getScoreError()))
                        .collect(Collectors.joining("", "| dispatch | ns each |\n|---|--:|", ""));
    }

    @org.openjdk.jmh.annotations.Setup
    public void start() {
        log.mute();
        application = Applications.of(Empty.class)
                .config("waybill.queue.autostart", false)
                .start();
        consumer = application.get(Consumers.class).create();
        Codecs codecs = new Codecs(JsonLibrary.JACKSON, List.of(), List.of(), type -> Optional.empty(), new Problems());
        codec = requireNonNull(codecs.codec("json", Order.class, true, problem -> {}));
    }

    @TearDown
    public void stop() {
        application.close();
    }

    @Benchmark
    public Object codecAlone() {
        return codec.decode(json, null);
    }

    @Benchmark
    @OperationsPerInvocation(EVENTS)
    public void wholeDelivery(Filled filled) {
        Callers.check(EVENTS, (int) consumer.drainOnce().delivered());
    }
}
