package dev.waybill.tck.broker;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A private NATS server from the system's package, with JetStream and no authentication. */
public final class NatsServer extends PrivateServer {
    /** Where scripts/test puts a newer server, if the system's is one that can lose events. */
    private static final String FETCHED = System.getProperty("user.home") + "/.cache/waybill";

    private final List<String> config = new ArrayList<>();

    /**
     * A server that is not yet started.
     *
     * @param configLines further lines of its configuration file, such as {@code max_payload: 2MB}
     */
    public NatsServer(String... configLines) {
        super("nats");
        config.add("listen: \"" + Loopback.HOST + ":" + port() + "\"");
        config.add("server_name: " + name());
        // Not on the command line, which a reload forgets. A later jetstream block replaces this line.
        config.add("jetstream: enabled");
        config.add("store_dir: \"" + storage() + "\"");
        config.addAll(List.of(configLines));
    }

    /** Starts a server with these further lines of configuration. */
    public static NatsServer started(String... configLines) {
        NatsServer server = new NatsServer(configLines);
        server.start();
        return server;
    }

    /** The nodes of one cluster, not yet started. JetStream works once a majority of them runs. */
    public static List<NatsServer> cluster(int size) {
        List<String> routes = Stream.generate(() -> Loopback.HOST + ":" + Loopback.freePort())
                .limit(size)
                .toList();
        String peers = routes.stream().map(route -> "\"nats://" + route + "\"").collect(Collectors.joining(","));
        return routes.stream()
                .map(route ->
                        new NatsServer("cluster { name: waybill, listen: \"" + route + "\", routes: [" + peers + "] }"))
                .toList();
    }

    /** Starts the nodes of a new cluster, and returns once it has placed the empty stream {@code probe} on them all. */
    public static void startCluster(List<NatsServer> nodes) {
        NatsFormation.start(nodes);
    }

    /** The configuration that makes a server demand TLS, with the server certificate. */
    public static String tls(Certificates certificates) {
        return "tls { cert_file: \"" + certificates.serverCertificatePem() + "\", key_file: \""
                + certificates.serverKeyPem() + "\" }";
    }

    /** What its cluster calls it. */
    public String name() {
        return "waybill" + port();
    }

    /** The address for clients, without credentials. */
    public String url() {
        return "nats://" + Loopback.HOST + ":" + port();
    }

    /** Replaces text in the configuration of the running server, and returns when it has reloaded that. */
    public void reconfigure(String text, String replacement) {
        config.replaceAll(line -> line.replace(text, replacement));
        writeConfig();
        int before = output().length();
        signal("HUP");
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
        while (output().indexOf("Reloaded server configuration", before) < 0) {
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("The server did not reload:\n" + output());
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    /** Begins a graceful shutdown, in which the server asks its clients to move elsewhere. */
    public void enterLameDuckMode() {
        signal("USR2");
    }

    @Override
    protected ProcessBuilder command() {
        Path file = writeConfig();
        String server =
                executable("nats-server", "nats-server", FETCHED, "/usr/sbin").toString();
        return new ProcessBuilder(server, "--config", file.toString());
    }

    @Override
    protected boolean isReady() {
        return output().contains("Server is ready") && super.isReady();
    }

    private Path writeConfig() {
        return Scratch.write(directory().resolve("nats.conf"), String.join("\n", config) + "\n");
    }

    private void signal(String name) {
        run(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid()));
    }
}
