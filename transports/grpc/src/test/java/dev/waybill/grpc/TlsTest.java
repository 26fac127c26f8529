package dev.waybill.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.tck.broker.Certificates;
import dev.waybill.tck.broker.Loopback;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest {
    @TempDir
    static Path directory;

    static Certificates ours;
    static Certificates theirs;

    @AutoClose
    final Rig rig = new Rig().with("grpc.server.plaintext", false).with("grpc.client.self.plaintext", false);

    @BeforeAll
    static void makeCertificates() throws IOException {
        ours = Certificates.createIn(Files.createDirectory(directory.resolve("ours")));
        theirs = Certificates.createIn(Files.createDirectory(directory.resolve("theirs")));
    }

    @BeforeEach
    void secure() {
        rig.with("grpc.client.self.target", "localhost:" + rig.port);
        store("server.tls.key-store", ours.keyStore());
        store("client.self.tls.trust-store", ours.trustStore());
    }

    private void store(String key, Path file) {
        rig.with("grpc." + key, file).with("grpc." + key + "-password", Certificates.PASSWORD);
    }

    private void assertRefused() {
        assertThat(rig.start().failureOf("hello").getCode()).isEqualTo(Status.Code.UNAVAILABLE);
        assertThat(rig.seen.notes).isEmpty();
    }

    @Test
    void aTrustedServerIsCalled() {
        assertThat(rig.start().one("hello")).isEqualTo("hello");
    }

    @Test
    void anUntrustedServerIsRefused() {
        store("client.self.tls.trust-store", ours.untrustedStore());
        assertRefused();
    }

    @Test
    void aWrongHostNameIsRefused() {
        rig.with("grpc.client.self.target", Loopback.HOST + ":" + rig.port);
        assertRefused();
    }

    @Test
    void mutualTlsAdmitsTheRightCertificate() {
        store("server.tls.trust-store", ours.trustStore());
        store("client.self.tls.key-store", ours.keyStore());

        assertThat(rig.start().one("hello")).isEqualTo("hello");
    }

    @Test
    void mutualTlsRefusesAWrongCertificate() {
        store("server.tls.trust-store", ours.trustStore());
        store("client.self.tls.key-store", theirs.keyStore());
        assertRefused();
    }

    @Test
    void mutualTlsRefusesAClientWithNone() {
        store("server.tls.trust-store", ours.trustStore());
        assertRefused();
    }

    @Test
    void aStoreThatCannotBeReadFailsTheDeploymentWithoutItsPassword() {
        rig.with("grpc.server.tls.key-store-password", "hunter2");

        assertThatThrownBy(rig::start)
                .hasMessageContaining("waybill.grpc.server.tls.key-store: ")
                .hasMessageContaining("cannot be read")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aServerAndAClientUseReplacedStoresForANewPeer(@TempDir Path live) throws IOException {
        Path key = Files.copy(ours.keyStore(), live.resolve("key.p12"));
        Path trust = Files.copy(ours.trustStore(), live.resolve("trust.p12"));
        try (Rig old = mutual(new Rig(), ours.keyStore(), ours.trustStore(), rig.port);
                Rig renewed = mutual(new Rig(), theirs.keyStore(), theirs.trustStore(), rig.port)) {
            mutual(rig, key, trust, renewed.port).start();
            assertThat(old.start().one("old")).isEqualTo("old");
            assertThat(renewed.start().failureOf("early").getCode()).isEqualTo(Status.Code.UNAVAILABLE);
            assertThat(rig.failureOf("early").getCode()).isEqualTo(Status.Code.UNAVAILABLE);

            Files.copy(theirs.keyStore(), key, StandardCopyOption.REPLACE_EXISTING);
            Files.copy(theirs.trustStore(), trust, StandardCopyOption.REPLACE_EXISTING);

            await().atMost(Duration.ofSeconds(60))
                    .ignoreExceptions()
                    .until(() ->
                            renewed.one("in").equals("in") && rig.one("out").equals("out"));
        }
    }

    private static Rig mutual(Rig peer, Path key, Path trust, int targetPort) {
        for (String side : List.of("grpc.server.", "grpc.client.self.")) {
            peer.with(side + "plaintext", false)
                    .with(side + "tls.key-store", key)
                    .with(side + "tls.key-store-password", Certificates.PASSWORD)
                    .with(side + "tls.trust-store", trust)
                    .with(side + "tls.trust-store-password", Certificates.PASSWORD);
        }
        return peer.with("grpc.client.self.target", "localhost:" + targetPort);
    }

    @Test
    void aHalfWrittenStoreLeavesTheLastOneInUse(@TempDir Path live) throws IOException {
        Path serverKey = Files.copy(ours.keyStore(), live.resolve("server.p12"));
        store("server.tls.key-store", serverKey);
        rig.start();

        Files.write(serverKey, new byte[] {48});

        assertThat(rig.one("hello")).isEqualTo("hello");
    }
}
