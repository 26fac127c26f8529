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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** NATS with JetStream. Each of the queue's streams and consumers elects a leader of its own, at its own time. */
final class NatsBroker extends Broker {
    private static final String EVENTS = "waybill~" + Service.PATTERN;
    private static final String REPLAYS = "waybill-replays~" + Service.GROUP;
    private static final String ATTEMPTS = "waybill-attempts~" + Service.GROUP;
    private static final String DEAD = "waybill-dead~" + Service.GROUP + "~" + Service.PATTERN;
    private static final JetStreamOptions IMPATIENT =
            JetStreamOptions.builder().requestTimeout(Duration.ofMillis(250)).build();

    private final List<NatsServer> servers;

    NatsBroker(List<NatsServer> servers) {
        super(servers);
        this.servers = servers;
    }

    /** The leader of the events' stream, once the rest of the queue has leaders too. */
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
            boolean restIsLed = Stream.of(
                            api.getConsumerInfo(EVENTS, Service.GROUP).getClusterInfo(),
                            api.getConsumerInfo(REPLAYS, Service.PATTERN).getClusterInfo(),
                            api.getStreamInfo(REPLAYS).getClusterInfo(),
                            api.getStreamInfo(ATTEMPTS).getClusterInfo(),
                            api.getStreamInfo(DEAD).getClusterInfo())
                    .allMatch(group -> leader(group, candidates).isPresent());
            return restIsLed ? leader(api.getStreamInfo(EVENTS).getClusterInfo(), candidates) : Optional.empty();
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
