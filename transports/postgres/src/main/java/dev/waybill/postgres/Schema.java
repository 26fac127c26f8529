package dev.waybill.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.MessagingException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** Checks the tables' version, and creates them. */
final class Schema {
    private static final int VERSION = 1;
    private static final String SCRIPT = "schema-" + VERSION + ".sql";
    /** "waybill" in ASCII. */
    private static final long LOCK = 0x77617962696c6cL;

    private Schema() {}

    static boolean ensure(Connection connection, boolean declare) throws SQLException {
        if (version(connection) == 0 && declare) {
            Database.transaction(connection, Schema::create);
        }
        long version = version(connection);
        if (version == 0) {
            throw new MessagingException("Waybill's tables are missing, and the transport's declare is false; run "
                    + "dev/waybill/postgres/" + SCRIPT + " from the waybill-postgres jar");
        }
        if (version != VERSION) {
            throw new MessagingException("Waybill's tables have version " + version
                    + ", and this release knows version " + VERSION + "; upgrade Waybill");
        }
        return true;
    }

    private static long version(Connection connection) throws SQLException {
        // By a query, since a look-up by name may use a catalog cache from before the lock.
        String exists = "select count(*) from pg_class where relname = 'waybill_schema' and pg_table_is_visible(oid)";
        return Sql.numbers(connection, exists).get(0) == 0
                ? 0
                : Sql.numbers(connection, "select max(version) from waybill_schema")
                        .get(0);
    }

    private static boolean create(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                InputStream script = requireNonNull(Schema.class.getResourceAsStream(SCRIPT))) {
            statement.execute("select pg_advisory_xact_lock(" + LOCK + ")");
            if (version(connection) == 0) {
                statement.execute(new String(script.readAllBytes(), UTF_8));
            }
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
