package dev.waybill.tck.broker;

import java.nio.file.Path;
import java.util.List;

/** A private PgBouncer from the system's package, which pools a {@link PostgresServer} in transaction mode. */
public final class PgBouncerServer extends PrivateServer {
    private final PostgresServer database;
    private final int poolSize;

    private PgBouncerServer(PostgresServer database, int poolSize) {
        super("pgbouncer");
        this.database = database;
        this.poolSize = poolSize;
    }

    /** Starts a pooler whose clients share so many connections, and get them in turn. */
    public static PgBouncerServer started(PostgresServer database, int poolSize) {
        PgBouncerServer server = new PgBouncerServer(database, poolSize);
        server.start();
        return server;
    }

    /** The JDBC URL, with the user. */
    public String url() {
        return database.url().replace(":" + database.port(), ":" + port());
    }

    @Override
    protected ProcessBuilder command() {
        Path users = Scratch.write(directory().resolve("users.txt"), "\"" + PostgresServer.USER + "\" \"\"\n");
        List<String> lines = List.of(
                "[databases]",
                "* = host=" + Loopback.HOST + " port=" + database.port(),
                "[pgbouncer]",
                "listen_addr = " + Loopback.HOST,
                "listen_port = " + port(),
                "unix_socket_dir =",
                "auth_type = trust",
                "auth_file = " + users,
                "pool_mode = transaction",
                "default_pool_size = " + poolSize,
                "server_round_robin = 1");
        Path config = Scratch.write(directory().resolve("pgbouncer.ini"), String.join("\n", lines) + "\n");
        ProcessBuilder server = new ProcessBuilder(
                executable("pgbouncer", "pgbouncer", "/usr/sbin").toString(), config.toString());
        // PgBouncer refuses to run as root.
        if (PostgresServer.isRoot()) {
            run(new ProcessBuilder(
                    "chown", "-R", PostgresServer.USER, directory().toString()));
            server.command().add(1, "--user=" + PostgresServer.USER);
        }
        return server;
    }
}
