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
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A private Redis from the system's package, with an append-only file and no password; or a sentinel. With
 * {@code WAYBILL_TEST_REDIS=valkey} in the environment, it is Valkey.
 */
public final class RedisServer extends PrivateServer {
    private static final String PRODUCT = System.getenv().getOrDefault("WAYBILL_TEST_REDIS", "redis");

    private final Map<String, String> environment = new HashMap<>();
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
        ProcessBuilder cli = new ProcessBuilder(
                executable(PRODUCT + "-cli", PRODUCT + "-tools").toString(), "-e");
        cli.command().addAll(List.of("-h", Loopback.HOST, "-p", Integer.toString(port())));
        cli.command().addAll(List.of(arguments));
        return run(cli).strip();
    }

    /** Sets a variable of the server's environment, from its next start on. */
    public void setEnvironment(String name, String value) {
        environment.put(name, value);
    }

    /** Makes the running server's writes to files fail, or work again. It needs Linux. */
    public void setDiskFull(boolean full) {
        String limit = "--fsize=" + (full ? "0" : "unlimited") + ":";
        run(new ProcessBuilder(executable("prlimit", "util-linux").toString(), "--pid", Long.toString(pid()), limit));
    }

    @Override
    protected ProcessBuilder command() {
        String program = executable(PRODUCT + "-server", PRODUCT + "-server").toString();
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
        // With the signal ignored, a write past the limit on file sizes fails, as one on a full disk does.
        ProcessBuilder server =
                new ProcessBuilder("sh", "-c", "trap '' XFSZ; exec \"$@\"", "sh", program, file.toString());
        if (sentinel) {
            server.command().add("--sentinel");
        }
        server.environment().putAll(environment);
        return server;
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
