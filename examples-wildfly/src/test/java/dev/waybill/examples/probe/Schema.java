package dev.waybill.examples.probe;

import jakarta.annotation.Resource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

@ApplicationScoped
public class Schema {
    @Resource(lookup = "java:jboss/datasources/ExampleDS")
    DataSource database;

    void create(@Observes Startup event) throws SQLException {
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("create table if not exists probe (id varchar(64))");
        }
    }
}
