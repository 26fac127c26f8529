package dev.waybill.soak;

import dev.waybill.tck.broker.PrivateServer;
import java.util.List;
import java.util.Optional;

/** A PostgreSQL primary and its synchronous standby. */
final class PostgresPair extends Broker {
    private PostgresNode primary;
    private PostgresNode standby;

    PostgresPair(PostgresNode primary, PostgresNode standby) {
        super(List.of(primary, standby));
        this.primary = primary;
        this.standby = standby;
    }

    @Override
    void start() {
        primary.startAsPrimary(standby);
        standby.startAsCopyOf(primary);
    }

    @Override
    Optional<PrivateServer> leaderAmong(List<PrivateServer> running) {
        return running.contains(primary) && primary.leads() ? Optional.of(primary) : Optional.empty();
    }

    /** Makes the two change roles. */
    void switchOver() {
        PostgresNode demoted = primary;
        primary = standby;
        standby = demoted;
        standby.shutDown();
        primary.promote();
        standby.startAsStandby();
    }
}
