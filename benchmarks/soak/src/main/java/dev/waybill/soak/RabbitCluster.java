package dev.waybill.soak;

import static java.util.Comparator.comparingLong;

import dev.waybill.tck.broker.PrivateServer;
import dev.waybill.tck.broker.RabbitServer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** RabbitMQ. Its leader is read from the nodes' logs, since {@code rabbitmqctl} is too slow to time an election. */
final class RabbitBroker extends Broker {
    private static final Pattern ROLE_CHANGE = Pattern.compile("queue '"
            + Pattern.quote(Service.GROUP + "." + Service.PATTERN) + "' in vhost '/': \\w+ -> (\\w+) in term: (\\d+)");

    private final List<RabbitServer> servers;

    RabbitBroker(List<RabbitServer> servers) {
        super(servers);
        this.servers = servers;
    }

    @Override
    void secureDeclarations() {
        servers.forEach(RabbitServer::syncDeclarations);
    }

    @Override
    Optional<PrivateServer> leaderAmong(List<PrivateServer> running) {
        if (!isCluster()) {
            return super.leaderAmong(running);
        }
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
