package dev.waybill.postgres;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.Credentials;
import dev.waybill.CredentialsProvider;
import dev.waybill.postgres.Bank.Desk;
import dev.waybill.postgres.Bank.Transfers;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Certificates;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.PostgresServer;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logins and stores that change while an application runs. */
class RotationIT extends BankTests {
    private static final String DROP =
            "select count(pg_terminate_backend(pid)) from pg_stat_activity where application_name = 'waybill'";

    @Named("vault")
    @ApplicationScoped
    static class Vault implements CredentialsProvider {
        @Inject
        Desk desk;

        @Override
        public Credentials credentials() {
            return (Credentials) desk.notes.get(desk.notes.size() - 1);
        }
    }

    @BeforeAll
    static void requirePasswords() throws Exception {
        admit(database.server, "host all postgres all trust\nhost all all all scram-sha-256");
    }

    @BeforeEach
    void createRole() {
        database.execute("create role " + name + " login superuser password 'old'");
    }

    @Test
    void aRotatedPasswordIsUsedAfterADroppedConnection() {
        Application application = start(on(url()).config("waybill.transport.db.password", "old"));

        rotate(application);
        application.reconfigure("waybill.transport.db.password", "new");

        assertRecovers(application);
    }

    @Test
    void soIsOneInTheUrlWhoseDatabaseStaysAsDeployed() {
        Application application = start(on(url() + "&password=old"));

        rotate(application);
        application.reconfigure("waybill.transport.db.url", url().replace("/postgres?", "/other?") + "&password=new");

        assertRecovers(application);
    }

    @Test
    void aProvidersLoginWinsOverTheUrlsAndIsAskedForEachPooledConnection() {
        desk.notes.add(Credentials.token("old"));
        Application application = start(on(url() + "&password=stale")
                .beans(Vault.class)
                .config("waybill.transport.db.credentials-provider", "vault")
                .config("waybill.queue.transfers.made.inbox", "db")
                .config("waybill.queue.transfers.made.concurrency", 8));
        database.execute("alter role " + name + " nologin; create role " + name + "_2 login superuser password 'new'");
        desk.notes.add(Credentials.of(name + "_2", "new"));

        CountDownLatch together = new CountDownLatch(8);
        desk.work = message -> {
            together.countDown();
            together.await();
        };
        IntStream.range(0, 8).forEach(application.get(Transfers.class)::made);

        await().atMost(Duration.ofMinutes(1)).until(() -> desk.handled.size() == 8);
        assertThat(database.numbers(
                        "select count(distinct usename) from pg_stat_activity where usename like '" + name + "%'"))
                .containsExactly(2L);
    }

    @Test
    void aDataSourceRefusesAProvider() {
        Application.Builder builder = bank(true, Bank.Handler.class, Vault.class)
                .config("waybill.transport.db.credentials-provider", "vault");

        assertThatThrownBy(builder::start).hasStackTraceContaining("remove those keys and any credentials-provider");
    }

    @Test
    void aReplacedTrustStoreIsUsedAfterADroppedConnection(@TempDir Path first, @TempDir Path second)
            throws IOException {
        Certificates old = Certificates.createIn(first);
        Certificates renewed = Certificates.createIn(second);
        try (PostgresServer secure = PostgresServer.startedWithTls(old);
                Application application = start(on(secure.url().replace(Loopback.HOST, "localhost"))
                        .config("waybill.transport.db.tls.trust-store", old.trustStore())
                        .config("waybill.transport.db.tls.trust-store-password", Certificates.PASSWORD))) {
            Files.write(secure.directory().resolve("server.pem"), Files.readAllBytes(renewed.serverCertificatePem()));
            Files.write(secure.directory().resolve("key.pem"), Files.readAllBytes(renewed.serverKeyPem()));
            secure.restart();
            awaitTrouble(application, "PKIX");

            Files.copy(renewed.trustStore(), old.trustStore(), REPLACE_EXISTING);

            assertRecovers(application);
        }
    }

    private String url() {
        return database.server.url().replace("user=postgres", "user=" + name);
    }

    private void rotate(Application application) {
        database.execute("alter role " + name + " password 'new'");
        database.numbers(DROP);
        awaitTrouble(application, "password authentication failed");
    }

    private void assertRecovers(Application application) {
        await().atMost(Duration.ofMinutes(1)).until(application::isReady);
        application.get(Transfers.class).made(1);
        desk.awaitHandled(1);
    }

    private static void awaitTrouble(Application application, String text) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() ->
                        assertThat(application.readiness().getData().toString()).contains(text));
    }
}
