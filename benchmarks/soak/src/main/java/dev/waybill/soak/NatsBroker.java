package dev.waybill.soak;

import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.broker.PrivateServer;
import io.nats.client.Connection;
import io.nats.client.ErrorListener;
import io.nats.client.JetStreamApiException;
import io.nats.client.JetStreamManagement;
import io.nats.client.JetStreamOptions;
import io.nats.client.Nats;
import io.nats.client.Options;
import io.nats.client.api.ClusterInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** NATS with JetStream. A stream and its consumer each elect a leader, and the queue needs both. */
final class NatsBroker extends Broker {
    private static final String STREAM = "waybill~" + Service.PATTERN;
    private static final JetStreamOptions IMPATIENT =
            JetStreamOptions.builder().requestTimeout(Duration.ofMillis(250)).build();

    private final List<NatsServer> servers;

    NatsBroker(List<NatsServer> servers) {
        super(servers);
        this.servers = servers;
    }

    /** The stream's leader, once the consumer has one too. */
    @Override
    Optional<PrivateServer> leaderAmong(List<PrivateServer> running) {
        if (!isCluster()) {
            return super.leaderAmong(running);
        }
        List<NatsServer> candidates = servers.stream().filter(running::contains).toList();
        Options options = Options.builder()
                .server(candidates.get(0).url())
                .noReconnect()
                .ignoreDiscoveredServers()
                .errorListener(new ErrorListener() {})
                .build();
        try (Connection connection = Nats.connect(options)) {
            JetStreamManagement api = connection.jetStreamManagement(IMPATIENT);
            ClusterInfo consumer = api.getConsumerInfo(STREAM, Service.GROUP).getClusterInfo();
            ClusterInfo stream = api.getStreamInfo(STREAM).getClusterInfo();
            return leader(consumer, candidates).flatMap(ofConsumer -> leader(stream, candidates));
        } catch (IOException | JetStreamApiException electing) {
            return Optional.empty();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        }
    }

    private static Optional<PrivateServer> leader(@Nullable ClusterInfo group, List<NatsServer> candidates) {
        return candidates.stream()
                .filter(node -> group != null && node.name().equals(group.getLeader()))
                .findAny()
                .map(PrivateServer.class::cast);
    }
}
