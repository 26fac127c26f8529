package dev.waybill.grpc.internal;

import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Tls;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/** Checks each handshake against today's trust store. */
final class RotatingTrustManager extends X509ExtendedTrustManager {
    private final RotatingStore<X509ExtendedTrustManager> store;

    private RotatingTrustManager(RotatingStore<X509ExtendedTrustManager> store) {
        this.store = store;
    }

    static Optional<RotatingTrustManager> of(Section section, Tls tls) {
        return RotatingStore.of(
                        section,
                        tls,
                        now -> now.trust().map(trust -> (X509ExtendedTrustManager) trust.getTrustManagers()[0]))
                .map(RotatingTrustManager::new);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        store.current().checkClientTrusted(chain, type, engine);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        store.current().checkClientTrusted(chain, type, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        store.current().checkClientTrusted(chain, type);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        store.current().checkServerTrusted(chain, type, engine);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        store.current().checkServerTrusted(chain, type, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        store.current().checkServerTrusted(chain, type);
    }

    /** None. A server would keep this list from its start, and clients would offer no certificate of a newer authority. */
    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
