package dev.waybill.rabbitmq;

import dev.waybill.spi.TransportSettings;
import dev.waybill.tck.broker.Certificates;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Settings from a map, which remember what was rejected. */
final class Settings implements TransportSettings {
    final Map<String, String> rejected = new HashMap<>();
    final List<Thread> threads = new CopyOnWriteArrayList<>();
    /** Thrown in place of making the next thread. */
    final AtomicReference<Error> nextThread = new AtomicReference<>();

    private final String url;
    private final Map<String, String> keys = new HashMap<>();
    private SSLContext tls;

    Settings(String url) {
        this.url = url;
    }

    Settings with(String key, String value) {
        keys.put(key, value);
        return this;
    }

    Settings secured(Path trustStore, Path keyStore) throws IOException, GeneralSecurityException {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(KeyStore.getInstance(trustStore.toFile(), Certificates.PASSWORD.toCharArray()));
        KeyManagerFactory identity = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        char[] password = Certificates.PASSWORD.toCharArray();
        identity.init(KeyStore.getInstance(keyStore.toFile(), password), password);
        tls = SSLContext.getInstance("TLS");
        tls.init(identity.getKeyManagers(), trust.getTrustManagers(), null);
        return this;
    }

    @Override
    public String name() {
        return "default";
    }

    @Override
    public String url() {
        return url;
    }

    @Override
    public Optional<String> username() {
        return text("username");
    }

    @Override
    public Optional<String> password() {
        return text("password");
    }

    @Override
    public Duration connectTimeout() {
        return text("connect-timeout").map(Duration::parse).orElse(Duration.ofSeconds(30));
    }

    @Override
    public SSLContext tls() {
        return tls;
    }

    @Override
    public boolean hasTlsStores() {
        return tls != null || keys.containsKey("tls.trust-store");
    }

    @Override
    public ThreadFactory threads() {
        return task -> {
            Error failure = nextThread.getAndSet(null);
            if (failure != null) {
                throw failure;
            }
            Thread thread = new Thread(task);
            threads.add(thread);
            return thread;
        };
    }

    @Override
    public Optional<String> text(String key) {
        return Optional.ofNullable(keys.get(key));
    }

    @Override
    public boolean flag(String key, boolean fallback) {
        return text(key).map(Boolean::parseBoolean).orElse(fallback);
    }

    @Override
    public int count(String key, int fallback) {
        return text(key).map(Integer::parseInt).orElse(fallback);
    }

    @Override
    public void reject(String key, String problem) {
        rejected.put(key, problem);
    }
}
