package dev.waybill.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.tck.broker.Certificates;
import dev.waybill.tck.broker.Loopback;
import io.grpc.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
}
