package dev.waybill.soak;

import dev.waybill.soak.Fault.Kind;
import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.broker.PostgresServer;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.broker.RedisServer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A durable transport, on one node or on several. */
enum Target {
    RABBITMQ,
    NATS_JETSTREAM,
    REDIS_STREAMS,
    POSTGRES,
    RABBITMQ_CLUSTER,
    NATS_JETSTREAM_CLUSTER,
    REDIS_SENTINEL,
    POSTGRES_STANDBY;

    static Target named(String name) {
        return Stream.of(values())
                .filter(target -> target.toString().equals(name))
                .findAny()
                .orElseThrow(() ->
                        new IllegalArgumentException("There is no target '" + name + "', only " + List.of(values())));
    }

    /** Its nodes may not run yet. */
    Broker broker() {
        return switch (this) {
            case RABBITMQ -> new Broker(List.of(new RabbitServer()));
            case RABBITMQ_CLUSTER -> RabbitCluster.create();
            case NATS_JETSTREAM -> new Broker(List.of(new NatsServer()));
            case NATS_JETSTREAM_CLUSTER -> NatsCluster.create();
            case REDIS_STREAMS -> new Broker(List.of(new RedisServer()));
            case POSTGRES -> new Broker(List.of(PostgresServer.started()));
            case REDIS_SENTINEL -> RedisPair.started();
            case POSTGRES_STANDBY -> new PostgresPair(new PostgresNode(), new PostgresNode());
        };
    }

    /** The faults that every run has. A pair changes roles twice, so that clients must also find their way back. */
    List<Kind> faults() {
        return switch (this) {
            case RABBITMQ, NATS_JETSTREAM, REDIS_STREAMS, POSTGRES -> Kind.BASIC;
            case RABBITMQ_CLUSTER, NATS_JETSTREAM_CLUSTER -> basicAnd(Kind.PARTITION);
            case POSTGRES_STANDBY -> basicAnd(Kind.SWITCHOVER, Kind.SWITCHOVER);
            // Sentinels give out the master's own address, so no proxy could cut a client off from it.
            case REDIS_SENTINEL -> List.of(Kind.CONSUMER_KILLED, Kind.CONSUMER_PAUSED, Kind.FAILOVER, Kind.FAILOVER);
        };
    }

    boolean isRabbitMq() {
        return this == RABBITMQ || this == RABBITMQ_CLUSTER;
    }

    private static List<Kind> basicAnd(Kind... more) {
        return Stream.concat(Kind.BASIC.stream(), Stream.of(more)).toList();
    }

    /** The transport's keys, given its comma-separated hosts. */
    Map<String, String> config(String hosts) {
        String url = "waybill.transport.url";
        return switch (this) {
            case RABBITMQ, RABBITMQ_CLUSTER -> Map.of(url, "amqp://" + hosts);
            case NATS_JETSTREAM -> Map.of(url, "nats://" + hosts);
            case NATS_JETSTREAM_CLUSTER ->
                Map.of(url, "nats://" + hosts, "waybill.transport.replicas", Integer.toString(Cluster.SIZE));
            case REDIS_STREAMS -> Map.of(url, "redis://" + hosts);
            case REDIS_SENTINEL ->
                Map.of(url, "redis://" + hosts, "waybill.transport.sentinel.master", RedisPair.MASTER_NAME);
            case POSTGRES, POSTGRES_STANDBY -> Map.of(url, "jdbc:postgresql://" + hosts + "/postgres?user=postgres");
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
