package dev.waybill.soak;

import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.broker.PostgresServer;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.broker.RedisServer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A durable transport, on one node or on three. */
enum Target {
    RABBITMQ,
    NATS_JETSTREAM,
    REDIS_STREAMS,
    POSTGRES,
    RABBITMQ_CLUSTER,
    NATS_JETSTREAM_CLUSTER;

    private static final int CLUSTER_SIZE = 3;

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
            case RABBITMQ -> new RabbitBroker(List.of(new RabbitServer()));
            case RABBITMQ_CLUSTER -> new RabbitBroker(RabbitServer.cluster(CLUSTER_SIZE));
            case NATS_JETSTREAM -> new NatsBroker(List.of(new NatsServer()));
            case NATS_JETSTREAM_CLUSTER -> new NatsBroker(NatsServer.cluster(CLUSTER_SIZE));
            // With everysec, Redis answers before it writes whenever the last sync is still running.
            case REDIS_STREAMS -> new Broker(List.of(new RedisServer("appendfsync always")));
            case POSTGRES -> new Broker(List.of(PostgresServer.started()));
        };
    }

    /** The transport's keys, given its comma-separated hosts. */
    Map<String, String> config(String hosts) {
        String url = "waybill.transport.url";
        return switch (this) {
            case RABBITMQ, RABBITMQ_CLUSTER -> Map.of(url, "amqp://" + hosts);
            case NATS_JETSTREAM -> Map.of(url, "nats://" + hosts);
            case NATS_JETSTREAM_CLUSTER ->
                Map.of(url, "nats://" + hosts, "waybill.transport.replicas", Integer.toString(CLUSTER_SIZE));
            case REDIS_STREAMS -> Map.of(url, "redis://" + hosts);
            case POSTGRES -> Map.of(url, "jdbc:postgresql://" + hosts + "/postgres?user=postgres");
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
