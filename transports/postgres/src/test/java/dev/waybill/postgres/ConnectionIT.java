package dev.waybill.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.waybill.TransportUnavailableException;
import dev.waybill.postgres.Bank.Transfers;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Certificates;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.PostgresServer;
import dev.waybill.tck.broker.TcpProxy;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectionIT extends BankTests {
    @Test
    void aSilentLinkIsNoticedAndReplaced() {
        try (TcpProxy proxy = TcpProxy.to(database.server.port())) {
            Application application =
                    start(on(database.server.url().replace(":" + database.server.port(), ":" + proxy.port())));
            application.get(Transfers.class).made(1);
            desk.awaitHandled(1);
            await().until(() ->
                    database.numbers("select count(*) from waybill_message where queue like '" + name + "%'")
                                    .get(0)
                            == 0);

            proxy.silence();
            await().atMost(Duration.ofSeconds(25)).until(() -> !application.isReady());
            proxy.resume();

            await().atMost(Duration.ofSeconds(25)).until(application::isReady);
            application.get(Transfers.class).made(2);
            desk.awaitHandled(1, 2);
            application.close();
        }
    }

    @Test
    void anApplicationLeavesAServerThatTurnsReadOnlyForTheNextThatTakesWrites() throws Exception {
        try (PostgresFixture demoted = new PostgresFixture()) {
            String next = Loopback.HOST + ":" + database.server.port();
            String both = demoted.server.url().replace("/postgres?", "," + next + "/postgres?");
            Application application = start(on(both));

            demoted.execute("alter system set default_transaction_read_only = on");
            demoted.numbers("select pg_reload_conf()::int");

            String bound = "select count(*) from waybill_binding where queue = '" + name + "." + Bank.PATTERN + "'";
            await().atMost(Duration.ofSeconds(60))
                    .ignoreException(IllegalStateException.class)
                    .until(() -> database.numbers(bound).get(0) == 1 && application.isReady());
            application.get(Transfers.class).made(1);
            desk.awaitHandled(1);
            application.close();
        }
    }

    @Test
    void theReservedConnectionGoesBackToItsPoolAsItCameAlsoAfterAFailure() throws Exception {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(freshSchema());
            pool.setMaximumPoolSize(1);
            Database shared = Database.over(pool);
            shared.with(connection -> Schema.ensure(connection, true));
            ReservedConnection watcher = new ReservedConnection();
            CompletableFuture<Throwable> lost = new CompletableFuture<>();
            new Thread(() -> watcher.watch(shared, lost::complete)).start();
            watcher.awaitStart();

            database.execute("drop table " + name + ".waybill_schema");

            assertThat(lost).succeedsWithin(Duration.ofSeconds(60));
            try (Connection next = pool.getConnection()) {
                assertThat(Sql.numbers(next, "select count(*) from pg_listening_channels()"))
                        .containsExactly(0L);
            }
        }
    }

    @Test
    void aWaitForTheOwnPoolOutlastsItsTimeoutAndEndsWithTheTransport() throws Exception {
        AtomicInteger asked = new AtomicInteger();
        try (HikariDataSource pool = new HikariDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                asked.incrementAndGet();
                return super.getConnection();
            }
        }) {
            pool.setJdbcUrl(database.server.url());
            pool.setMaximumPoolSize(1);
            pool.setConnectionTimeout(250);
            Database own = new Database(pool, Optional.of(pool::close));
            assertThat(own.connection().isClosed()).isFalse();
            CompletableFuture<?> waiting =
                    CompletableFuture.runAsync(() -> own.with(Connection::isClosed), task -> new Thread(task).start());
            await().until(() -> asked.get() > 2);

            own.close();

            assertThat(waiting)
                    .failsWithin(Duration.ofSeconds(20))
                    .withThrowableThat()
                    .withCauseInstanceOf(TransportUnavailableException.class);
        }
    }

    @Test
    void aRefusedLoginFailsAtOnceWithoutItsPassword() {
        Application.Builder builder = on(database.server.url().replace("user=postgres", "user=nobody&password=hunter2"))
                .config("waybill.transport.db.connect-timeout", "1h");

        assertThat(Throwables.getStackTrace(catchThrowable(builder::start)))
                .contains("could not open", "nobody")
                .doesNotContain("hunter2");
    }

    @Test
    void anOddPasswordWorksAndIsNeverShownByWaybillTheDriverOrThePool() throws Exception {
        String password = "s3cret:@/?#%&+é";
        database.execute("create role teller login superuser password '" + password + "'");
        admit(database.server, "host all teller all scram-sha-256\nhost all all all trust");
        String login = "?user=teller&password=" + URLEncoder.encode(password, UTF_8);
        String host = "jdbc:postgresql://" + Loopback.HOST + ":";
        String server = host + database.server.port();
        Queue<String> shown = new ConcurrentLinkedQueue<>();
        List<Logger> loggers = Stream.of("dev.waybill", "org.postgresql", "com.zaxxer")
                .map(Logger::getLogger)
                .toList();
        StreamHandler capture = new StreamHandler() {
            @Override
            public synchronized void publish(LogRecord logged) {
                shown.add(logged.getLoggerName() + new SimpleFormatter().format(logged));
            }
        };
        for (Logger logger : loggers) {
            logger.setLevel(Level.ALL);
            logger.addHandler(capture);
        }
        try {
            start(on(server + "/postgres?user=teller").config("waybill.transport.db.password", password))
                    .close();
            for (String url : List.of(
                    server + "/postgres" + login + "wrong",
                    host + Loopback.freePort() + "/postgres" + login,
                    server + login,
                    server + "/postgres/more" + login,
                    server + "/postgres?user=teller&password=" + password,
                    server + "/postgres;user=teller;password=s3cret",
                    server + "/postgres?user=teller;password=s3cret",
                    server.replace("//", "//teller:s3cret@") + "/postgres")) {
                shown.add(Throwables.getStackTrace(
                        catchThrowable(on(url).config("waybill.transport.db.connect-timeout", "1ms")::start)));
            }
            Application application = start(on(server + "/postgres" + login));
            database.kill();
            await().until(() -> !application.isReady());
            shown.add(application.readiness().getData().orElseThrow().toString());
            application.close();
            database.restart();
        } finally {
            for (Logger logger : loggers) {
                logger.setLevel(null);
                logger.removeHandler(capture);
            }
        }

        assertThat(shown)
                .anyMatch(text -> text.startsWith("org.postgresql"))
                .anyMatch(text -> text.startsWith("com.zaxxer"))
                .anyMatch(text -> text.contains("password authentication failed"))
                .noneMatch(text -> text.contains("s3cret"));
    }

    @Test
    void tlsVerifiesTheCertificatesAndTheHostName(@TempDir Path directory) throws Exception {
        Certificates certificates = Certificates.createIn(directory);
        try (PostgresServer secure = PostgresServer.startedWithTls(certificates)) {
            BiFunction<String, Path, Application.Builder> connecting =
                    (host, store) -> on(secure.url().replace(Loopback.HOST, host))
                            .config("waybill.transport.db.connect-timeout", "1s")
                            .config("waybill.transport.db.tls.trust-store", store)
                            .config("waybill.transport.db.tls.trust-store-password", Certificates.PASSWORD);

            assertThatThrownBy(connecting.apply(Loopback.HOST, certificates.trustStore())::start)
                    .hasStackTraceContaining("could not be verified");
            assertThatThrownBy(connecting.apply("localhost", certificates.untrustedStore())::start)
                    .hasStackTraceContaining("PKIX");
            Application application = start(connecting.apply("localhost", certificates.trustStore()));
            application.get(Transfers.class).made(1);
            desk.awaitHandled(1);
            application.close();
            assertThatThrownBy(connecting
                            .apply("localhost", certificates.trustStore())
                            .config("waybill.transport.db.url", secure.url() + "&sslmode=require")::start)
                    .hasStackTraceContaining("would override the tls keys");

            Path authority =
                    Files.copy(certificates.authorityPem(), secure.directory().resolve("authority.pem"));
            try (Connection connection = DriverManager.getConnection(secure.url())) {
                Sql.update(connection, "alter system set ssl_ca_file = '" + authority + "'");
            }
            admit(secure, "hostssl all all all trust clientcert=verify-ca");
            Application.Builder client = connecting.apply("localhost", certificates.trustStore());
            assertThatThrownBy(client::start).hasStackTraceContaining("requires a valid client certificate");
            application = start(client.config("waybill.transport.db.tls.key-store", certificates.keyStore())
                    .config("waybill.transport.db.tls.key-store-password", Certificates.PASSWORD));
            application.get(Transfers.class).made(2);
            desk.awaitHandled(1, 2);
            application.close();
        }
    }
}
