package dev.waybill.tck.broker;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A private Redis from the system's package, with an append-only file and no password; or a sentinel. */
public final class RedisServer extends PrivateServer {
    private final List<String> config = new ArrayList<>();
    private final boolean sentinel;

    /**
     * A server that is not yet started.
     *
     * @param configLines further lines of {@code redis.conf}, such as {@code appendonly no}
     */
    public RedisServer(String... configLines) {
        this(false, configLines);
    }

    private RedisServer(boolean sentinel, String... configLines) {
        super("redis");
        this.sentinel = sentinel;
        config.addAll(List.of("bind " + Loopback.HOST, "port " + port(), "dir \"" + storage() + "\""));
        if (!sentinel) {
            config.addAll(List.of("save \"\"", "appendonly yes"));
        }
        config.addAll(List.of(configLines));
    }

    /** Starts a server with these further lines of {@code redis.conf}. */
    public static RedisServer started(String... configLines) {
        RedisServer server = new RedisServer(configLines);
        server.start();
        return server;
    }

    /** Starts a sentinel with these lines of {@code sentinel.conf}. */
    public static RedisServer startedSentinel(String... configLines) {
        RedisServer server = new RedisServer(true, configLines);
        server.start();
        return server;
    }

    /** The lines of {@code redis.conf} that add a TLS listener with the server certificate. */
    public static String tlsListener(int port, Certificates certificates) {
        return String.join(
                "\n",
                "tls-port " + port,
                "tls-cert-file \"" + certificates.serverCertificatePem() + "\"",
                "tls-key-file \"" + certificates.serverKeyPem() + "\"",
                "tls-ca-cert-file \"" + certificates.authorityPem() + "\"",
                "tls-auth-clients optional");
    }

    /** The plaintext listener, without credentials. */
    public String url() {
        return "redis://" + Loopback.HOST + ":" + port();
    }

    /** Runs {@code redis-cli} against this server and returns its output. Throws if the answer is an error. */
    public String cli(String... arguments) {
        ProcessBuilder cli =
                new ProcessBuilder(executable("redis-cli", "redis-tools").toString(), "-e");
        cli.command().addAll(List.of("-h", Loopback.HOST, "-p", Integer.toString(port())));
        cli.command().addAll(List.of(arguments));
        return run(cli).strip();
    }

    @Override
    protected ProcessBuilder command() {
        String program = executable("redis-server", "redis-server").toString();
        // A sentinel keeps its state by rewriting this file.
        Path file = storage().resolve("redis.conf");
        if (!Files.exists(file)) {
            try {
                Files.createDirectories(storage());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            Scratch.write(file, String.join("\n", config) + "\n");
        }
        return sentinel
                ? new ProcessBuilder(program, file.toString(), "--sentinel")
                : new ProcessBuilder(program, file.toString());
    }

    // The port opens while the data is still loading.
    @Override
    protected boolean isReady() {
        try (Socket socket = new Socket()) {
            socket.connect(Loopback.address(port()), 1000);
            socket.setSoTimeout(1000);
            socket.getOutputStream().write("PING\r\n".getBytes(US_ASCII));
            String answer = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII)).readLine();
            return answer != null && !answer.startsWith("-LOADING");
        } catch (IOException e) {
            return false;
        }
    }
}
