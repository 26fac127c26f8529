package dev.waybill.postgres;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.waybill.spi.Capabilities;
import dev.waybill.spi.Feature;
import dev.waybill.tck.ServerFixture;
import dev.waybill.tck.broker.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A private PostgreSQL, with plain SQL for what an operator or a foreign client would do. */
final class PostgresFixture extends ServerFixture<PostgresServer> {

    PostgresFixture(String... settings) {
        super(PostgresServer.started(settings));
    }

    Connection connect() throws SQLException {
        return DriverManager.getConnection(server.url());
    }

    void execute(String sql, Object... parameters) {
        try (Connection connection = connect()) {
            Sql.update(connection, sql, parameters);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    List<Long> numbers(String sql) {
        try (Connection connection = connect()) {
            return Sql.numbers(connection, sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public Capabilities capabilities() {
        return new PostgresTransportFactory().capabilities();
    }

    @Override
    public Set<Feature> features() {
        return new PostgresTransportFactory().features();
    }

    @Override
    public Map<String, String> config() {
        return Map.of("waybill.transport.url", server.url());
    }

    @Override
    public int maxBodySize() {
        return 4 << 20;
    }

    @Override
    public void publish(String pattern, Map<String, String> headers, byte[] body) {
        execute(
                "insert into waybill_message (queue, headers, body) select queue, ?, ? from waybill_binding where pattern = ?",
                new ObjectMapper().valueToTree(headers).toString(),
                body,
                pattern);
    }

    @Override
    public void deleteQueue(String group, String pattern) {
        execute(
                "with gone as (delete from waybill_binding where queue = ?) delete from waybill_message where queue = ?",
                group + "." + pattern,
                group + "." + pattern);
    }
}
