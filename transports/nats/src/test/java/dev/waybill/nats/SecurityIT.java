package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.Certificates;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.NatsServer;
import io.nats.client.NKey;
import io.nats.client.support.JwtUtils;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.logging.Level;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Each kind of credentials, and TLS. */
class SecurityIT {
    private static final String WRONG = "wrong-s3cret";
    private static final String ODD = "s3cret\"\\ \u00e9@:/%";
    private static final String ODD_IN_CONFIG = "'" + ODD + "'";

    @RegisterExtension
    final Rig rig = new Rig();

    @TempDir
    Path directory;

    @Test
    void aUserAndPasswordComeFromTheUrlOrFromKeys() {
        String url =
                rig.server("authorization { user: shop, password: \"p@ss\" }").url();

        assertWorks(rig.shop(url.replace("//", "//shop:p%40ss@")));
        assertWorks(rig.shop(url)
                .config("waybill.transport.username", "shop")
                .config("waybill.transport.password", "p@ss"));
        assertRefused(rig.shop(url.replace("//", "//shop:" + WRONG + "@")), "refused the credentials");
    }

    @Test
    void aTokenComesFromTheUrlOrFromItsKey() {
        String url = rig.server("authorization { token: sesame }").url();

        assertWorks(rig.shop(url.replace("//", "//sesame@")));
        assertWorks(rig.shop(url).config("waybill.transport.token", "sesame"));
        assertRefused(rig.shop(url).config("waybill.transport.token", WRONG), "refused the credentials");
    }

    @Test
    void secretsMayHaveAnyCharacters() {
        String escaped = URLEncoder.encode(ODD, UTF_8).replace("+", "%20");
        String user = rig.server("authorization { user: shop, password: " + ODD_IN_CONFIG + " }")
                .url();
        String token =
                rig.server("authorization { token: " + ODD_IN_CONFIG + " }").url();

        assertWorks(rig.shop(user.replace("//", "//shop:" + escaped + "@")));
        assertWorks(rig.shop(token).config("waybill.transport.token", ODD));
    }

    @Test
    void noSecretReachesALogAnExceptionOrTheHealthCheck() {
        LogCapture log = rig.own(new LogCapture());
        NatsServer server = rig.server("authorization { user: shop, password: " + ODD_IN_CONFIG + " }");
        Application.Builder client = rig.client(server.url())
                .config("waybill.transport.username", "shop")
                .config("waybill.transport.password", ODD);
        Application running = rig.start(client);
        assertRefused(client.config("waybill.transport.password", ODD + "x"), "refused the credentials");

        server.kill();

        Rig.eventually().until(() -> !running.isReady());
        assertThat(running.readiness().getData().orElseThrow().toString())
                .contains("NATS")
                .doesNotContain("s3cret");
        assertRefused(
                rig.client(server.url().replace("//", "//shop:" + WRONG + "@"))
                        .config("waybill.transport.connect-timeout", "200ms"),
                "Cannot connect");
        assertRefused(rig.client(server.url().replace("//", "//shop:" + ODD + "@")), "starts no escape");
        assertRefused(rig.client("nats://shop:" + WRONG), "has a port");
        assertThat(log.atLeast(Level.ALL)).isNotEmpty().noneMatch(line -> line.contains("s3cret"));
    }

    @Test
    void aCredsFileSignsInToAnOperatorsAccount() throws Exception {
        NKey operator = NKey.createOperator(null);
        NKey system = NKey.createAccount(null);
        NKey account = NKey.createAccount(null);
        String limits = "\"type\":\"account\",\"limits\":{\"subs\":-1,\"conn\":-1,\"data\":-1,\"payload\":-1";
        String storage = ",\"mem_storage\":-1,\"disk_storage\":-1,\"streams\":-1,\"consumer\":-1";
        String url = rig.server(
                        "operator: " + jwt(operator, operator, "\"type\":\"operator\""),
                        "system_account: " + id(system),
                        "resolver: MEMORY",
                        "resolver_preload {",
                        id(system) + ": " + jwt(operator, system, limits + "}"),
                        id(account) + ": " + jwt(operator, account, limits + storage + "}"),
                        "}")
                .url();

        assertWorks(rig.shop(url).config("waybill.transport.creds-file", credsFile(account)));
        assertRefused(
                rig.shop(url).config("waybill.transport.creds-file", credsFile(NKey.createAccount(null))),
                "refused the credentials");
    }

    @Test
    void anNkeySignsIn() throws Exception {
        NKey user = NKey.createUser(null);
        String url = rig.server("authorization { users: [ { nkey: " + id(user) + " } ] }")
                .url();

        assertWorks(rig.shop(url).config("waybill.transport.nkey-file", seedFile(user)));
        assertRefused(
                rig.shop(url).config("waybill.transport.nkey-file", seedFile(NKey.createUser(null))),
                "refused the credentials");
        Path garbage = Files.writeString(directory.resolve("garbage"), WRONG);
        assertRefused(rig.shop(url).config("waybill.transport.nkey-file", garbage), "nkey-file", "seed");
    }

    @Test
    void privateInboxesCarryEventsAndRequests() {
        String url = rig.server("authorization { users: ["
                        + " { user: shop, password: secret, permissions: { subscribe: [\"inbox.shop.>\", \"prices.>\"] } },"
                        + " { user: listed, password: secret, permissions: { subscribe: \"inbox.listed.>\" } },"
                        + " { user: usual, password: secret, permissions: { subscribe: \"_INBOX_usual.>\" } } ] }")
                .url();
        Application.Builder shop = rig.shop(url.replace("//", "//shop:secret@"))
                .config("waybill.transport.inbox-prefix", "inbox.shop")
                .config("waybill.transport.reply-prefixes", "inbox.other, inbox.listed");
        assertWorks(shop);
        rig.start(shop);

        Map.of("listed", "inbox.listed", "usual", "_INBOX_usual").forEach((user, prefix) -> {
            Shop caller = rig.start(rig.client(url.replace("//", "//" + user + ":secret@"))
                            .config("waybill.transport.inbox-prefix", prefix))
                    .get(Shop.class);
            // Enough to be asked for receipts, at an inbox that these callers do not know for one.
            String text = "x".repeat(900_000);
            for (int i = 0; i < 15; i++) {
                assertThat(caller.quote(text)).hasSize(text.length() + "quote for ".length());
            }
        });
    }

    @Test
    void tlsChecksTheCertificatesOfBothSidesAndTheHostName() {
        Certificates certificates = Certificates.createIn(directory);
        int port = rig.server(NatsServer.tls(certificates)).port();

        assertWorks(trusting("tls://localhost:" + port, certificates.trustStore()));
        assertRefused(
                trusting("tls://" + Loopback.HOST + ":" + port, certificates.trustStore()),
                "No subject alternative names");
        assertRefused(trusting("tls://localhost:" + port, certificates.untrustedStore()), "PKIX");

        String demanding = NatsServer.tls(certificates)
                .replace("}", ", verify: true, ca_file: \"" + certificates.authorityPem() + "\" }");
        String mutual = "tls://localhost:" + rig.server(demanding).port();
        assertWorks(trusting(mutual, certificates.trustStore())
                .config("waybill.transport.tls.key-store", certificates.keyStore())
                .config("waybill.transport.tls.key-store-password", Certificates.PASSWORD));
        assertRefused(
                trusting(mutual, certificates.trustStore()).config("waybill.transport.connect-timeout", "500ms"),
                "Cannot connect");
    }

    @Test
    void tlsNeverFallsBackToPlaintext() {
        assertRefused(
                rig.shop(rig.server().url().replace("nats:", "tls:")).config("waybill.transport.connect-timeout", "1s"),
                "SSL connection wanted");
    }

    @Test
    void mistakesInTheKeysAreReportedTogether() {
        Application.Builder mistaken = rig.shop("nats://shop:" + WRONG + "@" + Loopback.HOST + ":1/path")
                .config("waybill.transport.token", WRONG)
                .config("waybill.transport.creds-file", directory.resolve("missing"))
                .config("waybill.transport.domain", "a.b")
                .config("waybill.transport.inbox-prefix", "inbox.>")
                .config("waybill.transport.reply-prefixes", "$JS.API")
                .config("waybill.transport.replicas", 6);

        assertRefused(
                mistaken,
                "has a path",
                "beside other credentials",
                "is not a file",
                "must be 5 at most",
                "must be one word",
                "must be a subject",
                "must list subjects");
    }

    private Application.Builder trusting(String url, Path store) {
        return rig.shop(url)
                .config("waybill.transport.tls.trust-store", store)
                .config("waybill.transport.tls.trust-store-password", Certificates.PASSWORD);
    }

    private void assertWorks(Application.Builder builder) {
        try (Application application = builder.start()) {
            rig.seen.calls.clear();
            Shop shop = application.get(Shop.class);
            shop.created("in");
            rig.awaitCalls("orders.created in #1");
            assertThat(shop.quote("tea")).isEqualTo("quote for tea");
        }
    }

    private static void assertRefused(Application.Builder builder, String... problems) {
        assertThatThrownBy(builder::start)
                .satisfies(failure -> assertThat(Throwables.getStackTrace(failure))
                        .contains(problems)
                        .doesNotContain("s3cret"));
    }

    private Path seedFile(NKey user) throws Exception {
        return Files.writeString(directory.resolve(id(user)), new String(user.getSeed()) + "\n");
    }

    private Path credsFile(NKey account) throws Exception {
        NKey user = NKey.createUser(null);
        String jwt = jwt(account, user, "\"type\":\"user\",\"subs\":-1,\"data\":-1,\"payload\":-1");
        return Files.writeString(
                directory.resolve(id(user)),
                String.format(JwtUtils.NATS_USER_JWT_FORMAT, jwt, new String(user.getSeed())));
    }

    private static String jwt(NKey issuer, NKey subject, String claims) throws Exception {
        String body = "{\"iss\":\"" + id(issuer) + "\",\"sub\":\"" + id(subject) + "\",\"nats\":{\"version\":2,"
                + claims + "}}";
        String signed = base64("{\"typ\":\"JWT\",\"alg\":\"ed25519-nkey\"}".getBytes(UTF_8)) + "."
                + base64(body.getBytes(UTF_8));
        return signed + "." + base64(issuer.sign(signed.getBytes(UTF_8)));
    }

    private static String id(NKey key) throws Exception {
        return new String(key.getPublicKey());
    }

    private static String base64(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
