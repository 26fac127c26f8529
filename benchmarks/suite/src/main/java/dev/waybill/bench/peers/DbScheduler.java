package dev.waybill.bench.peers;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import dev.waybill.bench.measure.Backlog;
import dev.waybill.bench.measure.Json;
import dev.waybill.bench.measure.Order;
import dev.waybill.bench.measure.Rehearsal;
import dev.waybill.bench.measure.Setup;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.time.Duration;

/** db-scheduler with lock-and-fetch polling, on a table that it fills with the same events. */
public final class DbScheduler {
    private static final int THREADS = 32;
    private static final String TABLE = """
            drop table if exists scheduled_tasks;
            create table scheduled_tasks (
              task_name text not null, task_instance text not null, task_data bytea, execution_time timestamptz not null,
              picked boolean not null, picked_by text, last_success timestamptz, last_failure timestamptz,
              consecutive_failures int, last_heartbeat timestamptz, version bigint not null, priority smallint,
              primary key (task_name, task_instance));
            create index on scheduled_tasks (execution_time)""";
    private static final String FILL = """
            insert into scheduled_tasks (task_name, task_instance, task_data, execution_time, picked, version)
            select 'event', seq::text, ?, now(), false, 1 from generate_series(0, ? - 1) seq""";

    private DbScheduler() {}

    public static void main(String[] arguments) throws Exception {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(Setup.url());
        pool.setMaximumPoolSize(THREADS + 2);
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                PreparedStatement fill = connection.prepareStatement(FILL)) {
            statement.execute(TABLE);
            fill.setBytes(1, Json.write(Order.sample()));
            fill.setInt(2, Setup.count());
            fill.execute();
            statement.execute("analyze scheduled_tasks");
        }
        Rehearsal.decoding();
        Backlog backlog = new Backlog();
        var task = Tasks.oneTime("event", Order.class)
                .execute((instance, context) -> backlog.handled(Integer.parseInt(instance.getId())));
        Scheduler.create(pool, task)
                .serializer(new com.github.kagkarlsson.scheduler.serializer.JacksonSerializer())
                .threads(THREADS)
                .pollUsingLockAndFetch(4.0, 20.0)
                .pollingInterval(Duration.ofMillis(100))
                .build()
                .start();
    }
}
