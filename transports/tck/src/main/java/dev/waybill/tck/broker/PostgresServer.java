package dev.waybill.tck.broker;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A private PostgreSQL from the system's package, whose user {@code postgres} needs no password. */
public final class PostgresServer extends PrivateServer {
    static final String USER = "postgres";

    private final List<String> settings;

    private PostgresServer(String... settings) {
        super("postgres");
        this.settings = List.of(settings);
    }

    /** Starts a server with these further settings, such as {@code max_connections=20}. */
    public static PostgresServer started(String... settings) {
        PostgresServer server = new PostgresServer(settings);
        server.start();
        return server;
    }

    /** Starts a server that offers TLS, with the server certificate. */
    public static PostgresServer startedWithTls(Certificates certificates) {
        PostgresServer server = new PostgresServer("ssl=on", "ssl_cert_file=../server.pem", "ssl_key_file=../key.pem");
        Scratch.write(server.directory().resolve("server.pem"), Scratch.read(certificates.serverCertificatePem()));
        Path key = Scratch.write(server.directory().resolve("key.pem"), Scratch.read(certificates.serverKeyPem()));
        server.run(new ProcessBuilder("chmod", "600", key.toString()));
        server.start();
        return server;
    }

    /** The JDBC URL, with the user. */
    public String url() {
        return "jdbc:postgresql://" + Loopback.HOST + ":" + port() + "/postgres?user=" + USER;
    }

    @Override
    protected ProcessBuilder command() {
        if (isRoot()) {
            run(new ProcessBuilder("chown", "-R", USER, directory().toString()));
        }
        if (!Files.exists(storage())) {
            run(program("initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C", "--username=" + USER));
        }
        ProcessBuilder server = program("postgres", "-h", Loopback.HOST, "-p", Integer.toString(port()), "-k", "");
        settings.forEach(setting -> server.command().addAll(List.of("-c", setting)));
        return server;
    }

    @Override
    protected boolean isReady() {
        return output().contains("ready to accept connections");
    }

    /** PostgreSQL refuses to run as root. */
    private ProcessBuilder program(String name, String... arguments) {
        List<String> command = new ArrayList<>();
        if (isRoot()) {
            command.addAll(List.of("setpriv", "--reuid=" + USER, "--regid=" + USER, "--clear-groups"));
        }
        // Debian keeps each release's programs off the path.
        String[] releases = IntStream.iterate(30, release -> release >= 13, release -> release - 1)
                .mapToObj(release -> "/usr/lib/postgresql/" + release + "/bin")
                .toArray(String[]::new);
        command.addAll(List.of(
                executable(name, "postgresql", releases).toString(),
                "-D",
                storage().toString()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    static boolean isRoot() {
        return "root".equals(System.getProperty("user.name"));
    }
}
