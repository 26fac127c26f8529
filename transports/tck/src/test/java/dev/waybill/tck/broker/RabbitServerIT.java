package dev.waybill.tck.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.security.KeyStore;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RabbitServerIT {
    @Test
    void keepsItsStorageAcrossAKillUnlessRestartedEmpty() {
        RabbitServer server = RabbitServer.started();
        try (server) {
            server.ctl("add_vhost", "kept");
            server.syncDeclarations();
            server.kill();
            assertThat(Loopback.accepts(server.port())).isFalse();

            server.restart();
            assertThat(server.ctl("list_vhosts")).contains("kept");

            server.restartEmpty();
            assertThat(server.ctl("list_vhosts")).doesNotContain("kept");
        }
        assertThat(Loopback.accepts(server.port())).isFalse();
        assertThat(server.directory()).doesNotExist();
    }

    @Test
    void servesACertificateThatOnlyItsNameAndAuthorityVerify(@TempDir Path directory) throws Exception {
        Certificates certificates = Certificates.createIn(directory);
        int port = Loopback.freePort();
        try (RabbitServer server = new RabbitServer(RabbitServer.tlsListener(port, certificates))) {
            server.start();

            assertThat(peerName("localhost", port, certificates.trustStore())).isEqualTo("CN=localhost");
            assertThatThrownBy(() -> peerName("localhost", port, certificates.untrustedStore()))
                    .isInstanceOf(SSLHandshakeException.class);
            assertThatThrownBy(() -> peerName(Loopback.HOST, port, certificates.trustStore()))
                    .isInstanceOf(SSLHandshakeException.class);
        }
    }

    private static String peerName(String host, int port, Path trustStore) throws Exception {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(KeyStore.getInstance(trustStore.toFile(), Certificates.PASSWORD.toCharArray()));
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        try (SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(host, port)) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
            socket.startHandshake();
            return socket.getSession().getPeerPrincipal().getName();
        }
    }
}
