package dev.waybill.tck.broker;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A private RabbitMQ node from the system's package, with the user {@code guest} and by default no plugins. */
public final class RabbitServer extends PrivateServer {
    private static final String PACKAGE = "rabbitmq-server";
    private static final Pattern VERSION = Pattern.compile("Starting RabbitMQ (\\d+)\\.(\\d+)");
    // Tried before the path, where Debian and Red Hat put a wrapper that switches user.
    private static final String SCRIPTS = "/usr/lib/rabbitmq/bin";
    // Without the +sbwt flags, idle schedulers spin and starve the tests on a small machine.
    private static final String ERLANG_FLAGS = "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}"
            + " +sbwt none +sbwtdcpu none +sbwtdio none";

    // A cluster's nodes find each other through the first one's epmd, and share the cookie in its home.
    private final Path home;
    private final int epmdPort;
    private final int distributionPort = Loopback.freePort();
    private final List<String> config = new ArrayList<>();
    private final List<String> plugins = new ArrayList<>();
    private boolean epmdStarted;

    /**
     * A node that is not yet started.
     *
     * @param configLines further lines of {@code rabbitmq.conf}, such as {@code consumer_timeout = 2000}
     */
    public RabbitServer(String... configLines) {
        this(null, configLines);
    }

    private RabbitServer(@Nullable RabbitServer first, String[] configLines) {
        super("rabbitmq");
        home = first == null ? directory() : first.home;
        epmdPort = first == null ? Loopback.freePort() : first.epmdPort;
        epmdStarted = first != null;
        config.add("listeners.tcp.1 = " + Loopback.HOST + ":" + port());
        config.addAll(List.of(configLines));
    }

    /** Starts a node with these further lines of {@code rabbitmq.conf}. */
    public static RabbitServer started(String... configLines) {
        RabbitServer server = new RabbitServer(configLines);
        server.start();
        return server;
    }

    /**
     * The nodes of one cluster, not yet started. Start them in order: the others join the first. A queue tries again within
     * 30 seconds to dead-letter what it could not, where by default that takes up to six minutes.
     */
    public static List<RabbitServer> cluster(int size) {
        RabbitServer first = new RabbitServer();
        List<RabbitServer> nodes = new ArrayList<>(List.of(first));
        while (nodes.size() < size) {
            RabbitServer node = new RabbitServer(first, new String[] {
                "cluster_formation.peer_discovery_backend = classic_config",
                "cluster_formation.classic_config.nodes.1 = " + first.name()
            });
            node.config.add("cluster_formation.classic_config.nodes.2 = " + node.name());
            nodes.add(node);
        }
        nodes.forEach(node -> Scratch.write(
                node.file("advanced.config"),
                "[{rabbit, [{dead_letter_worker_publisher_confirm_timeout, 15000}]}].\n"));
        return List.copyOf(nodes);
    }

    /** The lines of {@code rabbitmq.conf} that add a TLS listener with the server certificate. */
    public static String tlsListener(int port, Certificates certificates) {
        return String.join(
                "\n",
                "listeners.ssl.1 = " + Loopback.HOST + ":" + port,
                "ssl_options.cacertfile = " + certificates.authorityPem(),
                "ssl_options.certfile = " + certificates.serverCertificatePem(),
                "ssl_options.keyfile = " + certificates.serverKeyPem());
    }

    /** Enables one of the broker's own plugins from the next start. */
    public void enablePlugin(String name) {
        plugins.add(name);
    }

    /** Whether the running node is this release or a later one. */
    public boolean isAtLeast(int major, int minor) {
        Matcher version = VERSION.matcher(output());
        if (!version.find()) {
            throw new IllegalStateException("RabbitMQ has not logged its version");
        }
        int found = Integer.parseInt(version.group(1));
        return found > major || (found == major && Integer.parseInt(version.group(2)) >= minor);
    }

    /** The plaintext listener, without credentials. */
    public String url() {
        return "amqp://" + Loopback.HOST + ":" + port();
    }

    /** Runs {@code rabbitmqctl} against this node, which takes about a second, and returns its output. */
    public String ctl(String... arguments) {
        ProcessBuilder ctl = script("rabbitmqctl");
        ctl.command().add("--quiet");
        ctl.command().addAll(List.of(arguments));
        return run(ctl);
    }

    /**
     * Writes to disk what plain clients and {@link #ctl} have declared. The broker can take three seconds to do so, and a
     * {@link #kill()} before then empties a new quorum queue. Waybill's own queues do not need this.
     */
    public void syncDeclarations() {
        ctl("eval", "catch mnesia:sync_log(), [dets:sync(Table) || Table <- dets:all()], ok.");
    }

    @Override
    protected ProcessBuilder command() {
        ProcessBuilder server = script("rabbitmq-server");
        Scratch.write(file("rabbitmq.conf"), String.join("\n", config) + "\n");
        Scratch.write(file("rabbitmq-env.conf"), "");
        Scratch.write(file("enabled_plugins"), plugins + ".\n");
        if (!epmdStarted) {
            String epmd = executable("epmd", PACKAGE).toString();
            startCompanion(
                    new ProcessBuilder(epmd, "-port", Integer.toString(epmdPort), "-address", Loopback.HOST),
                    () -> Loopback.accepts(epmdPort));
            epmdStarted = true;
        }
        return server;
    }

    // The plaintext port opens before any other listener does.
    @Override
    protected boolean isReady() {
        return output().contains("Server startup complete");
    }

    private ProcessBuilder script(String name) {
        ProcessBuilder builder =
                new ProcessBuilder(executable(name, PACKAGE, SCRIPTS).toString());
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(key -> key.startsWith("RABBITMQ_"));
        environment.put("HOME", home.toString());
        environment.put("ERL_EPMD_ADDRESS", Loopback.HOST);
        environment.put("ERL_EPMD_PORT", Integer.toString(epmdPort));
        environment.put("RABBITMQ_NODENAME", name());
        environment.put("RABBITMQ_DIST_PORT", Integer.toString(distributionPort));
        environment.put("RABBITMQ_CONFIG_FILE", file("rabbitmq.conf").toString());
        environment.put("RABBITMQ_ADVANCED_CONFIG_FILE", file("advanced.config").toString());
        environment.put("RABBITMQ_CONF_ENV_FILE", file("rabbitmq-env.conf").toString());
        environment.put("RABBITMQ_ENABLED_PLUGINS_FILE", file("enabled_plugins").toString());
        environment.put("RABBITMQ_MNESIA_BASE", storage().toString());
        environment.put("RABBITMQ_LOG_BASE", file("log").toString());
        environment.put("RABBITMQ_LOGS", "-");
        environment.put("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", ERLANG_FLAGS);
        environment.put("RABBITMQ_CTL_ERL_ARGS", ERLANG_FLAGS);
        // Makes the script replace itself with the broker, so that a kill reaches it.
        environment.put("RUNNING_UNDER_SYSTEMD", "true");
        return builder;
    }

    private String name() {
        return "waybill" + port() + "@localhost";
    }

    private Path file(String name) {
        return directory().resolve(name);
    }
}
