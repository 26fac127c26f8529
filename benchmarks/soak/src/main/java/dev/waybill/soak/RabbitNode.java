package dev.waybill.soak;

import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.PrivateServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A node of a RabbitMQ cluster that can be split. Erlang asks epmd for a peer's port, so each node has an epmd of its own,
 * in which its peers are registered with the ports of proxies. The other nodes join node 0, so start that first.
 */
final class RabbitNode extends PrivateServer {
    private static final String PACKAGE = "rabbitmq-server";
    // Without the +sbwt flags, idle schedulers spin and starve the run on a small machine.
    private static final String ERLANG_FLAGS = "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}"
            + " +sbwt none +sbwtdcpu none +sbwtdio none";

    private final int index;
    private final Network network;
    private final int epmdPort = Loopback.freePort();
    // Kept, since a registration lasts only as long as its socket.
    private final List<Socket> registrations = new ArrayList<>();

    RabbitNode(int index, Network network, String cookie) {
        super("rabbitmq");
        this.index = index;
        this.network = network;
        String config = "listeners.tcp.1 = " + Loopback.HOST + ":" + port() + "\n";
        if (index > 0) {
            config += "cluster_formation.peer_discovery_backend = classic_config\n"
                    + "cluster_formation.classic_config.nodes.1 = " + name(0) + "@localhost\n"
                    + "cluster_formation.classic_config.nodes.2 = " + name(index) + "@localhost\n";
        }
        try {
            Files.writeString(file("rabbitmq.conf"), config);
            // By default, a retry that could not be moved during a fault waits for up to six minutes.
            Files.writeString(
                    file("advanced.config"), "[{rabbit, [{dead_letter_worker_publisher_confirm_timeout, 15000}]}].\n");
            Files.writeString(file("rabbitmq-env.conf"), "");
            Files.writeString(file("enabled_plugins"), "[].\n");
            Files.setPosixFilePermissions(
                    Files.writeString(file(".erlang.cookie"), cookie), PosixFilePermissions.fromString("r--------"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    protected ProcessBuilder command() {
        if (registrations.isEmpty()) {
            String epmd = executable("epmd", PACKAGE).toString();
            startCompanion(
                    new ProcessBuilder(epmd, "-port", Integer.toString(epmdPort), "-address", Loopback.HOST),
                    () -> Loopback.accepts(epmdPort));
            for (int peer : network.peersOf(index)) {
                registrations.add(Epmd.register(epmdPort, name(peer), network.route(index, peer)));
            }
        }
        return server();
    }

    @Override
    protected boolean isReady() {
        return output().contains("Server startup complete");
    }

    private ProcessBuilder server() {
        ProcessBuilder builder = new ProcessBuilder(
                executable("rabbitmq-server", PACKAGE, "/usr/lib/rabbitmq/bin").toString());
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(key -> key.startsWith("RABBITMQ_"));
        environment.put("HOME", directory().toString());
        environment.put("ERL_EPMD_ADDRESS", Loopback.HOST);
        environment.put("ERL_EPMD_PORT", Integer.toString(epmdPort));
        environment.put("RABBITMQ_NODENAME", name(index) + "@localhost");
        environment.put("RABBITMQ_DIST_PORT", Integer.toString(network.listener(index)));
        environment.put("RABBITMQ_CONFIG_FILE", file("rabbitmq.conf").toString());
        environment.put("RABBITMQ_ADVANCED_CONFIG_FILE", file("advanced.config").toString());
        environment.put("RABBITMQ_CONF_ENV_FILE", file("rabbitmq-env.conf").toString());
        environment.put("RABBITMQ_ENABLED_PLUGINS_FILE", file("enabled_plugins").toString());
        environment.put("RABBITMQ_MNESIA_BASE", storage().toString());
        environment.put("RABBITMQ_LOG_BASE", file("log").toString());
        environment.put("RABBITMQ_LOGS", "-");
        environment.put("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", ERLANG_FLAGS);
        // Makes the script replace itself with the broker, so that a kill reaches it.
        environment.put("RUNNING_UNDER_SYSTEMD", "true");
        return builder;
    }

    private static String name(int node) {
        return "soak" + node;
    }

    private Path file(String name) {
        return directory().resolve(name);
    }
}
