package dev.waybill.soak;

import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.PrivateServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One of two PostgreSQL servers, either of which can be the primary or its synchronous standby. */
final class PostgresNode extends PrivateServer {
    private static final String USER = "postgres";
    private static final boolean IS_ROOT = "root".equals(System.getProperty("user.name"));
    private static final String LEADS =
            "select from pg_stat_replication where sync_state = 'sync' and not pg_is_in_recovery()";

    private int peerPort;

    PostgresNode() {
        super("postgres");
    }

    /** Makes an empty database, and starts as its primary. */
    void startAsPrimary(PostgresNode standby) {
        peerPort = standby.port();
        ownFiles();
        run(program("initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C", "--username=" + USER));
        start();
    }

    /** Copies the primary's database, and starts as its standby. */
    void startAsCopyOf(PostgresNode primary) {
        peerPort = primary.port();
        ownFiles();
        run(program("pg_basebackup", "--no-sync", "--checkpoint=fast", "--dbname=" + peer()));
        startAsStandby();
    }

    void startAsStandby() {
        try {
            Files.createFile(storage().resolve("standby.signal"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        start();
    }

    /** Ends all sessions and shuts down cleanly, so that it can follow its successor with no rewind. */
    void shutDown() {
        run(program("pg_ctl", "stop", "--mode=fast"));
        // pg_ctl returns a moment before the process has gone.
        terminate();
    }

    void promote() {
        run(program("pg_ctl", "promote"));
    }

    /** Whether it is the primary and has a synchronous standby, without which no commit returns. */
    boolean leads() {
        String url = "jdbc:postgresql://" + Loopback.HOST + ":" + port() + "/postgres?user=" + USER;
        try (Connection connection = DriverManager.getConnection(url);
                Statement statement = connection.createStatement();
                ResultSet standbys = statement.executeQuery(LEADS)) {
            return standbys.next();
        } catch (SQLException starting) {
            return false;
        }
    }

    @Override
    protected ProcessBuilder command() {
        ownFiles();
        return program(
                "postgres",
                "--listen_addresses=" + Loopback.HOST,
                "--port=" + port(),
                "--unix_socket_directories=",
                "--synchronous_standby_names=*",
                "--primary_conninfo=" + peer(),
                "--wal_keep_size=256MB",
                // By default a standby looks for a restarted primary every 5 s, and commits wait for it.
                "--wal_retrieve_retry_interval=100ms");
    }

    @Override
    protected boolean isReady() {
        String output = output();
        return output.contains("ready to accept connections") || output.contains("ready to accept read-only");
    }

    private String peer() {
        return "host=" + Loopback.HOST + " port=" + peerPort + " user=" + USER;
    }

    private void ownFiles() {
        if (IS_ROOT) {
            run(new ProcessBuilder("chown", "-R", USER, directory().toString()));
        }
    }

    /** PostgreSQL refuses to run as root. */
    private ProcessBuilder program(String name, String... arguments) {
        List<String> command = new ArrayList<>();
        if (IS_ROOT) {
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
}
