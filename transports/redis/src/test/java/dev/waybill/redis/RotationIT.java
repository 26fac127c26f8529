package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Consumers;
import dev.waybill.Credentials;
import dev.waybill.CredentialsProvider;
import dev.waybill.tck.broker.Certificates;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.RedisServer;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Named;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** Logins and stores that change while an application runs. */
class RotationIT {
    @RegisterExtension
    final Rig rig = new Rig();

    @Named("vault")
    @ApplicationScoped
    static class Vault implements CredentialsProvider {
        private volatile Credentials next = Credentials.token("s3cret");

        void supply(Credentials credentials) {
            next = credentials;
        }

        @Override
        public Credentials credentials() {
            return next;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis-streams", "redis-pubsub"})
    void aRotatedPasswordIsUsedAfterADroppedConnection(String type) {
        RedisServer server = rig.server(ConnectionIT.USER);
        Shop shop = shop(
                server.url(), "transport.type", type, "transport.username", "shop", "transport.password", "s3cret");

        rotate(server, shop);
        shop.application().reconfigure("waybill.transport.password", "n3w");

        assertRecovers(shop);
    }

    @Test
    void soIsOneInTheUrlWhoseHostsStayAsDeployed() {
        RedisServer server = rig.server(ConnectionIT.USER);
        Shop shop = shop(server.url().replace("//", "//shop:s3cret@"));

        rotate(server, shop);
        shop.application()
                .reconfigure(
                        "waybill.transport.url",
                        rig.own(new RedisServer()).url().replace("//", "//shop:n3w@"));

        assertRecovers(shop);
    }

    @Test
    void aProviderSuppliesEachConnectionsLogin() {
        RedisServer server = rig.server(ConnectionIT.USER);
        Shop shop = rig.shop(
                builder -> builder.beans(Vault.class),
                server.url().replace("//", "//shop@"),
                "transport.credentials-provider",
                "vault");

        rotate(server, shop);
        shop.application().get(Vault.class).supply(Credentials.token("n3w"));

        assertRecovers(shop);
    }

    @Test
    void aPooledConnectionThatIsOpenedLaterHasTheNewPassword() {
        RedisServer server = rig.server(ConnectionIT.USER);
        Shop shop = shop(
                server.url(), "transport.username", "shop", "transport.password", "s3cret", "queue.autostart", false);
        Jedis bare = rig.client(server);
        bare.aclSetUser("shop", "resetpass", ">n3w");
        shop.application().reconfigure("waybill.transport.password", "n3w");

        // Each of the two blocks a connection with its read.
        shop.application()
                .get(Consumers.class)
                .create(Orders.CREATED, Orders.SHIPPED)
                .start();

        eventually().until(() -> bare.info("clients").contains("blocked_clients:2"));
        assertThat(bare.aclLog()).noneMatch(entry -> entry.getReason().equals("auth"));
    }

    @Test
    void theSentinelsPasswordIsRotatedToo() {
        RedisServer master = rig.server();
        RedisServer sentinel = rig.own(RedisServer.startedSentinel(
                "requirepass old", "sentinel monitor orders " + Loopback.HOST + " " + master.port() + " 1"));
        Shop shop = shop(sentinel.url(), "transport.sentinel.master", "orders", "transport.sentinel.password", "old");

        sentinel.cli("--no-auth-warning", "-a", "old", "ACL", "SETUSER", "default", "resetpass", ">n3w");
        master.cli("CLIENT", "KILL", "TYPE", "pubsub");
        shop.awaitTrouble("WRONGPASS");
        shop.application().reconfigure("waybill.transport.sentinel.password", "n3w");

        assertRecovers(shop);
    }

    @Test
    void replacedStoresAreUsedAfterADroppedConnection(@TempDir Path first, @TempDir Path second) throws IOException {
        Certificates old = Certificates.createIn(first);
        Certificates renewed = Certificates.createIn(second);
        int port = Loopback.freePort();
        RedisServer server = rig.server(RedisServer.tlsListener(port, old), "tls-auth-clients yes");
        Shop shop = shop(
                "rediss://localhost:" + port,
                "transport.tls.trust-store",
                old.trustStore(),
                "transport.tls.trust-store-password",
                Certificates.PASSWORD,
                "transport.tls.key-store",
                old.keyStore(),
                "transport.tls.key-store-password",
                Certificates.PASSWORD);

        server.cli(
                "CONFIG",
                "SET",
                "tls-cert-file",
                renewed.serverCertificatePem().toString(),
                "tls-key-file",
                renewed.serverKeyPem().toString(),
                "tls-ca-cert-file",
                renewed.authorityPem().toString());
        server.cli("CLIENT", "KILL", "TYPE", "pubsub");
        shop.awaitTrouble("certificate of Redis");
        Files.copy(renewed.trustStore(), old.trustStore(), REPLACE_EXISTING);
        Files.copy(renewed.keyStore(), old.keyStore(), REPLACE_EXISTING);

        assertRecovers(shop);
    }

    private Shop shop(String url, Object... keys) {
        return rig.shop(url, keys);
    }

    private static void rotate(RedisServer server, Shop shop) {
        shop.assertCarriesEventsAndRequests("before");
        server.cli("ACL", "SETUSER", "shop", "resetpass", ">n3w");
        server.cli("CLIENT", "KILL", "USER", "shop");
        shop.awaitTrouble("WRONGPASS");
    }

    private static void assertRecovers(Shop shop) {
        eventually().until(shop.application()::isReady);
        shop.assertCarriesEventsAndRequests("after");
    }
}
