package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Credentials;
import dev.waybill.CredentialsProvider;
import dev.waybill.DeadLetters;
import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.RabbitServer;
import dev.waybill.tck.broker.TcpProxy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Logins from a provider bean, with the broker's OAuth 2 plugin and tokens that are signed here. */
@Tag("extended")
class TokenIT {
    private static final Duration LIFETIME = Duration.ofSeconds(10);

    private static KeyPair keys;
    private static RabbitServer server;

    @RegisterExtension
    final Rig rig = new Rig();

    private final Issuer issuer = new Issuer();
    private final TcpProxy proxy = TcpProxy.to(server.port());

    @BeforeAll
    static void startBroker(@TempDir Path directory) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        keys = generator.generateKeyPair();
        Path pem = Files.writeString(
                directory.resolve("issuer.pem"),
                "-----BEGIN PUBLIC KEY-----\n"
                        + Base64.getMimeEncoder(64, new byte[] {'\n'})
                                .encodeToString(keys.getPublic().getEncoded())
                        + "\n-----END PUBLIC KEY-----\n");
        server = new RabbitServer(
                "auth_backends.1 = rabbit_auth_backend_oauth2",
                "auth_backends.2 = internal",
                "auth_oauth2.resource_server_id = rabbitmq",
                "auth_oauth2.signing_keys.test = " + pem);
        server.enablePlugin("rabbitmq_auth_backend_oauth2");
        server.start();
    }

    @AfterAll
    static void stopBroker() {
        server.close();
    }

    @AfterEach
    void closeProxy() {
        proxy.close();
    }

    @Test
    void theConnectionsOutliveTheirFirstTokens() {
        Application application = start();
        Instant expired = Instant.now().plus(LIFETIME).plusSeconds(2);

        Rig.eventually().until(() -> Instant.now().isAfter(expired));

        assertCarries(application);
        assertThat(application.get(DeadLetters.class).count("ping")).isZero();
        assertThat(proxy.accepted()).isEqualTo(2);
    }

    @Test
    void aProviderThatFailsPastTheExpiryMakesItUnreadyUntilItAnswers() {
        Application application = start();

        issuer.logins = () -> {
            throw new IllegalStateException("The issuer is down");
        };
        Rig.eventually().until(() -> !application.isReady());
        issuer.logins = TokenIT::token;

        Rig.eventually().until(application::isReady);
        assertCarries(application);
    }

    @Test
    void aLoginOfAnotherUserGetsNewConnections() {
        for (String user : List.of("ann", "bob")) {
            server.ctl("add_user", user, "test-only");
            server.ctl("set_permissions", user, ".*", ".*", ".*");
        }
        issuer.logins = () ->
                Credentials.of("ann", "test-only").expiringAt(Instant.now().plus(LIFETIME));
        Application application = start();

        issuer.logins = () -> Credentials.of("bob", "test-only");

        Rig.eventually().until(() -> proxy.accepted() >= 4 && application.isReady());
        assertThat(server.ctl("list_connections", "user")).contains("bob").doesNotContain("ann");
        assertCarries(application);
    }

    private Application start() {
        Application application = rig.start(rig.application(Provider.class, Pings.class, Calls.class)
                .instance(Issuer.class, issuer)
                .config("waybill.client.timeout", "30s")
                .config("waybill.transport.url", "amqp://" + Loopback.HOST + ":" + proxy.port())
                .config("waybill.transport.credentials-provider", "issuer"));
        Rig.eventually().until(application::isReady);
        return application;
    }

    private void assertCarries(Application application) {
        application.get(Calls.class).ping(7);
        Rig.eventually().until(() -> issuer.pings.contains(7));
    }

    private static Credentials token() {
        Instant expires = Instant.now().plus(LIFETIME).truncatedTo(ChronoUnit.SECONDS);
        String claims = """
                {"sub": "billing", "aud": "rabbitmq", "exp": %d,
                 "scope": "rabbitmq.configure:*/* rabbitmq.write:*/*/* rabbitmq.read:*/*/*"}""".formatted(expires.getEpochSecond());
        String signed = encode("{\"alg\": \"RS256\", \"kid\": \"test\"}".getBytes(UTF_8)) + "."
                + encode(claims.getBytes(UTF_8));
        try {
            Signature signature = Signature.getInstance("SHA256withRSA");
            signature.initSign(keys.getPrivate());
            signature.update(signed.getBytes(UTF_8));
            return Credentials.token(signed + "." + encode(signature.sign())).expiringAt(expires);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    static final class Issuer {
        final List<Integer> pings = new CopyOnWriteArrayList<>();
        volatile Supplier<Credentials> logins = TokenIT::token;
    }

    @Named("issuer")
    @ApplicationScoped
    static class Provider implements CredentialsProvider {
        @Inject
        Issuer issuer;

        @Override
        public Credentials credentials() {
            return issuer.logins.get();
        }
    }

    @ApplicationScoped
    static class Pings {
        @EventPattern("ping")
        void ping(Integer number, Issuer issuer) {
            issuer.pings.add(number);
        }
    }

    @MessageClient
    interface Calls {
        @EventPattern("ping")
        void ping(int number);
    }
}
