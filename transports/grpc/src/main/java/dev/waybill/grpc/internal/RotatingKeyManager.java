package dev.waybill.grpc.internal;

import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Tls;
import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;

/** Gives each handshake today's key. A handshake first chooses an alias, so only that looks for a new store. */
final class RotatingKeyManager extends X509ExtendedKeyManager {
    private final RotatingStore<X509ExtendedKeyManager> store;

    private RotatingKeyManager(RotatingStore<X509ExtendedKeyManager> store) {
        this.store = store;
    }

    static Optional<RotatingKeyManager> of(Section section, Tls tls) {
        return RotatingStore.of(
                        section, tls, now -> now.keys().map(keys -> (X509ExtendedKeyManager) keys.getKeyManagers()[0]))
                .map(RotatingKeyManager::new);
    }

    @Override
    public String chooseEngineClientAlias(String[] types, Principal[] issuers, SSLEngine engine) {
        return store.current().chooseEngineClientAlias(types, issuers, engine);
    }

    @Override
    public String chooseEngineServerAlias(String type, Principal[] issuers, SSLEngine engine) {
        return store.current().chooseEngineServerAlias(type, issuers, engine);
    }

    @Override
    public String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
        return store.current().chooseClientAlias(types, issuers, socket);
    }

    @Override
    public String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
        return store.current().chooseServerAlias(type, issuers, socket);
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
        return store.loaded().getClientAliases(type, issuers);
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
        return store.loaded().getServerAliases(type, issuers);
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return store.loaded().getCertificateChain(alias);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return store.loaded().getPrivateKey(alias);
    }
}
