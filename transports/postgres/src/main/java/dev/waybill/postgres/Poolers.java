package dev.waybill.postgres;

import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.PGConnection;

/** Tells a session of one's own from one that a pooler may hand to others after each transaction. */
final class Poolers {
    private Poolers() {}

    /** A pooler makes up the process id that it gives at login. Nothing shows its mode, so any pooler counts. */
    static boolean isBehindOne(Connection connection) throws SQLException {
        return Sql.numbers(connection, "select pg_backend_pid()").get(0)
                != connection.unwrap(PGConnection.class).getBackendPID();
    }
}
