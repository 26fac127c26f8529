package dev.waybill.soak;

import static java.util.Comparator.comparingLong;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.PrivateServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** RabbitMQ. Its leader is read from the nodes' logs, since {@code rabbitmqctl} is too slow to time an election. */
final class RabbitCluster extends Cluster {
    private static final Pattern ROLE_CHANGE = Pattern.compile("queue '"
            + Pattern.quote(Service.GROUP + "." + Service.PATTERN) + "' in vhost '/': \\w+ -> (\\w+) in term: (\\d+)");

    private RabbitCluster(List<RabbitNode> servers, Network network) {
        super(servers, network);
    }

    static RabbitCluster create() {
        Network network = new Network(SIZE);
        String cookie = UUID.randomUUID().toString();
        return new RabbitCluster(
                IntStream.range(0, SIZE)
                        .mapToObj(node -> new RabbitNode(node, network, cookie))
                        .toList(),
                network);
    }

    @Override
    boolean admitsClient(PrivateServer node) {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(Loopback.HOST);
        factory.setPort(node.port());
        factory.setAutomaticRecoveryEnabled(false);
        try (Connection connection = factory.newConnection()) {
            return connection.isOpen();
        } catch (IOException | TimeoutException e) {
            return false;
        }
    }

    @Override
    boolean servesThroughPartition() {
        return !nodes().get(0).output().contains("Starting RabbitMQ 3.");
    }

    @Override
    Optional<PrivateServer> leaderAmong(List<PrivateServer> running) {
        return running.stream()
                .map(node -> Map.entry(node, termLedBy(node)))
                .filter(led -> led.getValue() > 0)
                .max(comparingLong(Map.Entry::getValue))
                .map(Map.Entry::getKey);
    }

    /** Zero unless the node takes itself for the leader. */
    private static long termLedBy(PrivateServer node) {
        long term = 0;
        for (Matcher change = ROLE_CHANGE.matcher(node.output()); change.find(); ) {
            term = change.group(1).equals("leader") ? Long.parseLong(change.group(2)) : 0;
        }
        return term;
    }
}
