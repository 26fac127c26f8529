package dev.waybill.bench;

import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.broker.PostgresServer;
import dev.waybill.tck.broker.PrivateServer;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.broker.RedisServer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A kind of private broker, with the transport that Waybill uses on it. */
enum Broker {
    MEMORY("memory"),
    RABBITMQ("rabbitmq"),
    JETSTREAM("nats-jetstream"),
    NATS_CORE("nats-core"),
    REDIS("redis-streams"),
    POSTGRES("postgres");

    final String type;

    Broker(String type) {
        this.type = type;
    }

    /** A broker that is up. */
    record Running(String url, @Nullable PrivateServer server) implements AutoCloseable {
        @Override
        public void close() {
            if (server != null) {
                server.close();
            }
        }
    }

    Running start() {
        return switch (this) {
            case MEMORY -> new Running("memory:", null);
            case RABBITMQ -> running(RabbitServer.started(), RabbitServer::url);
            case JETSTREAM, NATS_CORE -> running(NatsServer.started(), NatsServer::url);
            case POSTGRES ->
                running(PostgresServer.started("shared_buffers=512MB", "max_wal_size=4GB"), PostgresServer::url);
            case REDIS -> running(RedisServer.started(), RedisServer::url);
        };
    }

    private static <S extends PrivateServer> Running running(S server, Function<S, String> url) {
        return new Running(url.apply(server), server);
    }
}
