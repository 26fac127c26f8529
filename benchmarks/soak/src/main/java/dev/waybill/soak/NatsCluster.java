package dev.waybill.soak;

import dev.waybill.tck.broker.Loopback;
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
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** NATS with JetStream. Each of the queue's streams and consumers elects a leader of its own, at its own time. */
final class NatsCluster extends Cluster {
    private static final String EVENTS = "waybill~" + Service.PATTERN;
    private static final String REPLAYS = "waybill-replays~" + Service.GROUP;
    private static final String ATTEMPTS = "waybill-attempts~" + Service.GROUP;
    private static final String DEAD = "waybill-dead~" + Service.GROUP + "~" + Service.PATTERN;
    private static final JetStreamOptions IMPATIENT =
            JetStreamOptions.builder().requestTimeout(Duration.ofMillis(250)).build();

    private final List<NatsServer> servers;

    private NatsCluster(List<NatsServer> servers, Network network) {
        super(servers, network);
        this.servers = servers;
    }

    static NatsCluster create() {
        Network network = new Network(SIZE);
        return new NatsCluster(
                IntStream.range(0, SIZE).mapToObj(node -> server(node, network)).toList(), network);
    }

    @Override
    void start() {
        NatsServer.startCluster(servers);
    }

    @Override
    boolean admitsClient(PrivateServer node) {
        try (Connection connection = connect(node)) {
            return connection.getStatus() == Connection.Status.CONNECTED;
        } catch (IOException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** The leader of the events' stream, once the rest of the queue has leaders too. */
    @Override
    Optional<PrivateServer> leaderAmong(List<PrivateServer> running) {
        List<NatsServer> candidates = servers.stream().filter(running::contains).toList();
        try (Connection connection = connect(candidates.get(0))) {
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

    private static NatsServer server(int node, Network network) {
        // JetStream takes the number of routes for the cluster's size, so the node's own is among them.
        String routes = Stream.concat(
                        Stream.of(network.listener(node)),
                        network.peersOf(node).stream().map(peer -> network.route(node, peer)))
                .map(port -> "\"nats://" + Loopback.HOST + ":" + port + "\"")
                .collect(Collectors.joining(","));
        // Nodes pass on each other's addresses, and would go round the proxies. So each advertises a closed port.
        return new NatsServer("cluster { name: waybill, listen: \"" + Loopback.HOST + ":" + network.listener(node)
                + "\", advertise: \"" + Loopback.HOST + ":" + Loopback.freePort() + "\", routes: [" + routes + "] }");
    }

    private static Connection connect(PrivateServer node) throws IOException, InterruptedException {
        return Nats.connect(Options.builder()
                .server("nats://" + Loopback.HOST + ":" + node.port())
                .noReconnect()
                .ignoreDiscoveredServers()
                .errorListener(new ErrorListener() {})
                .build());
    }

    private static Optional<PrivateServer> leader(@Nullable ClusterInfo group, List<NatsServer> candidates) {
        return candidates.stream()
                .filter(node -> group != null && node.name().equals(group.getLeader()))
                .findAny()
                .map(PrivateServer.class::cast);
    }
}
