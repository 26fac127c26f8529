package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Credentials;
import dev.waybill.CredentialsProvider;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.Certificates;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.NatsServer;
import dev.waybill.tck.broker.TcpProxy;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Credentials that change while the application runs. */
class RotationIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private final Vault vault = new Vault();

    static final class Vault {
        volatile Credentials credentials = Credentials.token("first");
    }

    @Named("vault")
    @Dependent
    static class Provider implements CredentialsProvider {
        @Inject
        Vault vault;

        @Override
        public Credentials credentials() {
            return vault.credentials;
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            user: shop, password: first | nats://shop:first@ |
            user: shop, password: first | nats://shop@       | password
            token: first                | nats://            | token
            """)
    void aRotatedSecretIsReadForTheNextConnection(String authorization, String start, @Nullable String key) {
        NatsServer server = rig.server("authorization { " + authorization + " }");
        Application.Builder builder = rig.shop(server.url().replace("nats://", start));
        if (key != null) {
            builder.config("waybill.transport." + key, "first");
        }
        Application shop = rig.start(builder);

        // The server drops the connections that the new secret does not admit.
        server.reconfigure("first", "second");
        Rig.eventually().until(() -> !shop.isReady());
        builder.properties().forEach((name, value) -> shop.reconfigure(name, value.replace("first", "second")));

        rig.awaitFlow(shop.get(Shop.class), "after");
    }

    @Test
    void aReplacedTrustStoreIsReadForTheNextConnection(@TempDir Path first, @TempDir Path second) throws IOException {
        Certificates old = Certificates.createIn(first);
        Certificates renewed = Certificates.createIn(second);
        NatsServer server = rig.server(NatsServer.tls(old));
        Application shop = rig.start(rig.shop("tls://localhost:" + server.port())
                .config("waybill.transport.tls.trust-store", old.trustStore())
                .config("waybill.transport.tls.trust-store-password", Certificates.PASSWORD));

        server.reconfigure(first.toString(), second.toString());
        server.restart();
        Rig.eventually().until(() -> shop.readiness().getData().toString().contains("PKIX"));
        Files.copy(renewed.trustStore(), old.trustStore(), StandardCopyOption.REPLACE_EXISTING);

        rig.awaitFlow(shop.get(Shop.class), "after");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            token: first                | nats://
            user: shop, password: first | nats://shop@
            """)
    void aProvidersSecretIsATokenOrTheUsersPassword(String authorization, String start) {
        NatsServer server = rig.server("authorization { " + authorization + " }");
        Application shop = rig.start(provided(server.url().replace("nats://", start)));

        server.reconfigure("first", "second");
        Rig.eventually().until(() -> !shop.isReady());
        vault.credentials = Credentials.token("second");

        rig.awaitFlow(shop.get(Shop.class), "after");
    }

    @Test
    void aLoginIsReplacedBeforeItExpiresAndNothingInFlightFails() {
        NatsServer server = rig.server(
                "authorization { users: [ { user: old, password: first }, { user: new, password: second } ] }");
        LogCapture log = rig.own(new LogCapture());
        TcpProxy proxy = rig.own(TcpProxy.to(server.port()));
        vault.credentials = Credentials.of("old", "first").expiringAt(Instant.now());
        Application shop = rig.start(provided("nats://" + Loopback.HOST + ":" + proxy.port()));
        rig.seen.gate = new CountDownLatch(1);
        shop.get(Shop.class).created("held");
        CompletableFuture<String> quote =
                CompletableFuture.supplyAsync(() -> shop.get(Shop.class).quote("tea"));
        Rig.eventually().until(() -> rig.seen.quotes.get() == 1 && rig.seen.calls.size() == 1);

        vault.credentials = Credentials.of("new", "second");
        Rig.eventually().until(() -> log.atLeast(Level.INFO).toString().contains("Moved to a new connection"));
        server.reconfigure("first", "revoked");
        rig.seen.gate.countDown();

        assertThat(quote).succeedsWithin(Rig.PATIENCE).isEqualTo("quote for tea");
        shop.get(Shop.class).created("after");
        rig.awaitCalls("orders.created held #1", "orders.created after #1");
        assertThat(proxy.accepted()).isEqualTo(2);
    }

    private Application.Builder provided(String url) {
        return rig.shop(url)
                .beans(Provider.class)
                .instance(Vault.class, vault)
                .config("waybill.transport.credentials-provider", "vault");
    }
}
