package dev.waybill.bench;

import dev.waybill.bench.Case.Contender;
import dev.waybill.bench.Case.Work;
import dev.waybill.bench.peers.BareNats;
import dev.waybill.bench.peers.BareRabbit;
import dev.waybill.bench.peers.BareRedis;
import dev.waybill.bench.peers.DbScheduler;
import dev.waybill.bench.peers.SpringRabbit;
import dev.waybill.bench.peers.SpringRedis;
import dev.waybill.bench.waybill.GrpcTrial;
import dev.waybill.bench.waybill.WaybillTrial;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Every case. A backlog is long enough for the compiler to finish during its warm-up. */
final class Cases {
    private static final String MEDIAN_CALL = "median call, µs";

    private Cases() {}

    static List<Case> all() {
        List<Case> cases = new ArrayList<>(rabbit());
        cases.addAll(otherBrokers());
        cases.addAll(inProcess());
        for (Broker broker : List.of(Broker.RABBITMQ, Broker.JETSTREAM, Broker.REDIS)) {
            cases.add(features(broker));
            cases.add(sizes(broker));
        }
        for (Broker broker : List.of(Broker.RABBITMQ, Broker.JETSTREAM, Broker.REDIS, Broker.POSTGRES)) {
            Map<String, Object> keyed =
                    Map.of("count", broker == Broker.POSTGRES ? 150_000 : 300_000, "keys", 10_000, "rehearse", 1);
            cases.add(order(broker, "-order", keyed));
            cases.add(order(
                    broker,
                    "-order-slow",
                    with(with(with(keyed, "handlerMillis", 5), "concurrency", 512), "prefetch", 5120)));
            cases.add(delays(broker));
        }
        return cases;
    }

    private static List<Case> rabbit() {
        Map<String, Object> empty = Map.of("count", 1_000_000, "warmUp", 600_000, "rehearse", 1);
        Map<String, Object> slow =
                Map.of("count", 200_000, "handlerMillis", 5, "concurrency", 512, "prefetch", 5120, "rehearse", 1);
        List<Contender> consumers = new ArrayList<>(onRabbit("consume", Work.BACKLOG, empty));
        consumers.add(new Contender("Quarkus", Work.BACKLOG, empty, Launches::quarkus));
        return List.of(
                new Case("rabbitmq-consume", Broker.RABBITMQ, "", consumers),
                rabbit("slow-handler", "", "consume", Work.BACKLOG, slow),
                rabbit(
                        "request-64",
                        MEDIAN_CALL,
                        "request",
                        Work.REQUEST,
                        Map.of("callers", 64, "concurrency", 32, "warmUpMillis", 10_000)),
                rabbit(
                        "request-1",
                        MEDIAN_CALL,
                        "request",
                        Work.REQUEST,
                        Map.of("callers", 1, "millis", 2000, "warmUpCallers", 16, "warmUpMillis", 10_000)),
                rabbit(
                        "publish-64",
                        "",
                        "publish",
                        Work.PUBLISH,
                        Map.of("callers", 64, "millis", 2000, "warmUpMillis", 6000)),
                rabbit("publish-pipelined", "", "publish", Work.PUBLISH, Map.of("pipelined", 1, "millis", 2000)));
    }

    private static Case rabbit(String name, String extra, String job, Work work, Map<String, Object> parameters) {
        return new Case("rabbitmq-" + name, Broker.RABBITMQ, extra, onRabbit(job, work, parameters));
    }

    private static List<Contender> onRabbit(String job, Work work, Map<String, Object> parameters) {
        return List.of(
                waybill("Waybill", job, work, parameters),
                contender("bare client", BareRabbit.class, job, work, parameters),
                contender("Spring", SpringRabbit.class, job, work, parameters),
                contender("Spring, tuned", SpringRabbit.class, job, work, with(parameters, "variant", "tuned")));
    }

    private static List<Case> otherBrokers() {
        Map<String, Object> quick = Map.of("count", 600_000, "rehearse", 1);
        Map<String, Object> slow = Map.of("count", 50_000);
        Map<String, Object> jetStream = Map.of("count", 400_000, "prefetch", 10_000, "rehearse", 1);
        Map<String, Object> callers = Map.of("callers", 64, "concurrency", 32, "warmUpMillis", 12_000);
        return List.of(
                new Case(
                        "redis-consume",
                        Broker.REDIS,
                        "",
                        List.of(
                                waybill("Waybill", "consume", Work.BACKLOG, quick),
                                contender("bare client", BareRedis.class, "", Work.BACKLOG, quick),
                                contender("Spring", SpringRedis.class, "", Work.BACKLOG, slow),
                                contender(
                                        "Spring, tuned, an ack each",
                                        SpringRedis.class,
                                        "",
                                        Work.BACKLOG,
                                        with(with(slow, "count", 150_000), "variant", "tuned")),
                                contender(
                                        "Spring, batched by hand",
                                        SpringRedis.class,
                                        "",
                                        Work.BACKLOG,
                                        with(quick, "variant", "batched")))),
                new Case(
                        "jetstream-consume",
                        Broker.JETSTREAM,
                        "",
                        List.of(
                                waybill("Waybill", "consume", Work.BACKLOG, jetStream),
                                contender("bare client", BareNats.class, "consume", Work.BACKLOG, jetStream))),
                new Case(
                        "nats-request-64",
                        Broker.NATS_CORE,
                        MEDIAN_CALL,
                        List.of(
                                waybill("Waybill", "request", Work.SELF_CONTAINED, callers),
                                contender("bare client", BareNats.class, "request", Work.SELF_CONTAINED, callers),
                                contender(
                                        "bare client, same headers and JSON",
                                        BareNats.class,
                                        "request",
                                        Work.SELF_CONTAINED,
                                        with(callers, "variant", "same-wire")),
                                contender(
                                        "bare client, also validating and on a pool",
                                        BareNats.class,
                                        "request",
                                        Work.SELF_CONTAINED,
                                        with(callers, "variant", "same-work")))),
                new Case(
                        "grpc-unary-64",
                        Broker.MEMORY,
                        MEDIAN_CALL,
                        List.of(
                                contender("Waybill", GrpcTrial.class, "waybill", Work.SELF_CONTAINED, callers),
                                contender("bare grpc-java", GrpcTrial.class, "bare", Work.SELF_CONTAINED, callers))),
                new Case(
                        "postgres-consume",
                        Broker.POSTGRES,
                        "",
                        List.of(
                                waybill("Waybill", "consume", Work.BACKLOG, Map.of("count", 150_000, "rehearse", 1)),
                                waybill(
                                        "Waybill, a million waiting",
                                        "consume",
                                        Work.BACKLOG,
                                        Map.of("count", 1_000_000, "warmUp", 60_000, "rehearse", 1)),
                                contender(
                                        "db-scheduler, lock-and-fetch",
                                        DbScheduler.class,
                                        "",
                                        Work.SELF_CONTAINED,
                                        Map.of("count", 50_000)))),
                new Case(
                        "long-backlog",
                        Broker.REDIS,
                        "live heap, MiB",
                        List.of(
                                waybill(
                                        "2,000,000 waiting",
                                        "consume",
                                        Work.BACKLOG,
                                        Map.of("count", 2_000_000, "warmUp", 100_000, "weighHeap", 1, "rehearse", 1)),
                                waybill(
                                        "200,000 waiting",
                                        "consume",
                                        Work.BACKLOG,
                                        Map.of("count", 200_000, "warmUp", 100_000, "weighHeap", 1, "rehearse", 1)))));
    }

    private static List<Case> inProcess() {
        Map<String, Object> through = Map.of("count", 2_500_000);
        Map<String, Object> cold = Map.of("count", 500);
        Map<String, Object> warm = with(cold, "warm", 1);
        return List.of(
                new Case(
                        "memory",
                        Broker.MEMORY,
                        "",
                        List.of(
                                waybill("Weld SE", "through", Work.SELF_CONTAINED, through),
                                new Contender("Helidon", Work.SELF_CONTAINED, through, Launches::helidon),
                                new Contender("WildFly", Work.SELF_CONTAINED, through, Launches::wildFly))),
                new Case(
                        "telemetry",
                        Broker.MEMORY,
                        "",
                        List.of(
                                waybill("absent", "through", Work.SELF_CONTAINED, through),
                                waybill(
                                        "metrics, 1% of traces",
                                        "observed", Work.SELF_CONTAINED, Map.of("count", 1_500_000, "sampled", 1)),
                                waybill(
                                        "metrics, all traces",
                                        "observed",
                                        Work.SELF_CONTAINED,
                                        Map.of("count", 1_500_000, "sampled", 100)))),
                new Case(
                        "deploy-500",
                        Broker.MEMORY,
                        "deployment, ms",
                        List.of(
                                waybill("with Waybill", "deploy", Work.SELF_CONTAINED, warm),
                                waybill("without", "deploy", Work.SELF_CONTAINED, with(warm, "variant", "without")),
                                waybill("with Waybill, cold JVM", "deploy", Work.SELF_CONTAINED, cold),
                                waybill(
                                        "without, cold JVM",
                                        "deploy",
                                        Work.SELF_CONTAINED,
                                        with(cold, "variant", "without")))),
                new Case(
                        "smoke",
                        Broker.MEMORY,
                        "",
                        List.of(
                                waybill("events", "through", Work.SELF_CONTAINED, Map.of("count", 1000)),
                                waybill(
                                        "requests",
                                        "request",
                                        Work.SELF_CONTAINED,
                                        Map.of("millis", 100, "warmUpMillis", 1000)))));
    }

    private static Case features(Broker broker) {
        Map<String, Object> backlog = Map.of("count", 150_000, "size", 100);
        Map<String, Object> shorter = with(backlog, "count", 40_000);
        return new Case(
                label(broker) + "-features",
                broker,
                "",
                List.of(
                        waybill("a loop", "consume", Work.BACKLOG, backlog),
                        waybill("batches", "batch", Work.BACKLOG, backlog),
                        waybill("a drain", "drain", Work.BACKLOG, backlog),
                        waybill("beside 200 idle queues", "idle", Work.BACKLOG, backlog),
                        waybill("half retried once", "retry", Work.BACKLOG, shorter),
                        waybill("replaying dead letters", "replay", Work.BACKLOG, shorter)));
    }

    private static Case order(Broker broker, String suffix, Map<String, Object> keyed) {
        return new Case(
                label(broker) + suffix,
                broker,
                "",
                List.of(
                        waybill("ordered", "ordered", Work.BACKLOG, keyed),
                        waybill("unordered", "consume", Work.BACKLOG, keyed)));
    }

    private static Case delays(Broker broker) {
        Map<String, Object> backlog = Map.of("count", 200_000, "weighHeap", 1, "rehearse", 1);
        return new Case(
                label(broker) + "-delays",
                broker,
                "live heap, MiB",
                List.of(
                        waybill(
                                "beside a million delayed",
                                "consume",
                                Work.BACKLOG,
                                with(backlog, "delayed", 1_000_000)),
                        waybill("alone", "consume", Work.BACKLOG, backlog)));
    }

    private static Case sizes(Broker broker) {
        List<Contender> contenders = new ArrayList<>();
        new TreeMap<>(Map.of(100, 150_000, 10 << 10, 20_000, 512 << 10, 600)).forEach((size, count) -> {
            String label = size < 1024 ? size + " B " : (size >> 10) + " KiB ";
            Map<String, Object> sized = Map.of("size", size, "count", count, "millis", 1000);
            contenders.add(waybill(label + "consumed", "consume", Work.BACKLOG, sized));
            contenders.add(waybill(label + "pipelined", "publish", Work.PUBLISH, with(sized, "pipelined", 1)));
            contenders.add(waybill(label + "blocking", "publish", Work.PUBLISH, sized));
        });
        return new Case(label(broker) + "-sizes", broker, "", contenders);
    }

    private static String label(Broker broker) {
        return broker.name().toLowerCase(Locale.ROOT);
    }

    private static Contender waybill(String name, String job, Work work, Map<String, Object> parameters) {
        return contender(name, WaybillTrial.class, job, work, parameters);
    }

    private static Contender contender(
            String name, Class<?> main, String job, Work work, Map<String, Object> parameters) {
        return new Contender(name, work, parameters, scratch -> Launches.main(main, job, scratch));
    }

    private static Map<String, Object> with(Map<String, Object> parameters, String key, Object value) {
        Map<String, Object> changed = new HashMap<>(parameters);
        changed.put(key, value);
        return changed;
    }
}
