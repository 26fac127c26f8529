package dev.waybill.postgres;

import dev.waybill.Headers;
import dev.waybill.spi.Delivery;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A leased row. */
final class ClaimedRow implements Delivery {
    final long id;
    final long token;
    final long readyAtMicros;

    private final int attempt;
    private final int returns;
    private final RowHeaders headers;
    private final byte[] body;

    ClaimedRow(ResultSet row, long token) throws SQLException {
        this.token = token;
        id = row.getLong("id");
        readyAtMicros = row.getLong("ready_micros");
        attempt = row.getInt("attempt");
        returns = row.getInt("returns");
        headers = RowHeaders.read(row.getString("headers"));
        body = row.getBytes("body");
    }

    @Override
    public int attempt() {
        return attempt;
    }

    @Override
    public int returns() {
        return returns;
    }

    @Override
    public byte[] body() {
        return body;
    }

    @Override
    public Headers headers() {
        return Headers.of(headers.kept());
    }

    @Override
    public @Nullable String header(String name) {
        return headers.kept().get(name);
    }

    @Override
    public int headerCount() {
        return headers.count();
    }

    @Override
    public long headerBytes() {
        return headers.characters();
    }
}
