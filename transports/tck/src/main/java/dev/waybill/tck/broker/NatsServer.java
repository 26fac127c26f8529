package dev.waybill.tck.broker;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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

    @Override
    protected ProcessBuilder command() {
        Path file = Scratch.write(directory().resolve("nats.conf"), String.join("\n", config) + "\n");
        String server =
                executable("nats-server", "nats-server", FETCHED, "/usr/sbin").toString();
        return new ProcessBuilder(
                server,
                "--config",
                file.toString(),
                "--jetstream",
                "--store_dir",
                storage().toString());
    }

    @Override
    protected boolean isReady() {
        return output().contains("Server is ready") && super.isReady();
    }
}
