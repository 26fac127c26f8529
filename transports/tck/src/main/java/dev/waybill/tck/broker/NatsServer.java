package dev.waybill.tck.broker;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A private NATS server from the system's package, with JetStream and no authentication. */
public final class NatsServer extends PrivateServer {
    private final List<String> config = new ArrayList<>();

    /**
     * A server that is not yet started.
     *
     * @param configLines further lines of its configuration file, such as {@code max_payload: 2MB}
     */
    public NatsServer(String... configLines) {
        super("nats");
        config.add("listen: \"" + Loopback.HOST + ":" + port() + "\"");
        config.add("server_name: waybill" + port());
        config.add("jetstream { store_dir: \"" + storage() + "\" }");
        config.addAll(List.of(configLines));
    }

    /** Starts a server with these further lines of configuration. */
    public static NatsServer started(String... configLines) {
        NatsServer server = new NatsServer(configLines);
        server.start();
        return server;
    }

    /** The configuration that makes a server demand TLS, with the server certificate. */
    public static String tls(Certificates certificates) {
        return "tls { cert_file: \"" + certificates.serverCertificatePem() + "\", key_file: \""
                + certificates.serverKeyPem() + "\" }";
    }

    /** The address for clients, without credentials. */
    public String url() {
        return "nats://" + Loopback.HOST + ":" + port();
    }

    @Override
    protected ProcessBuilder command() {
        Path file = Scratch.write(directory().resolve("nats.conf"), String.join("\n", config) + "\n");
        String server = executable("nats-server", "nats-server", "/usr/sbin").toString();
        return new ProcessBuilder(server, "--config", file.toString());
    }

    @Override
    protected boolean isReady() {
        return output().contains("Server is ready") && super.isReady();
    }
}
