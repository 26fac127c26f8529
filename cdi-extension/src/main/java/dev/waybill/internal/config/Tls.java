package dev.waybill.internal.config;

import dev.waybill.spi.Failures;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Builds an SSL context from the {@code tls.*} keys of a section. */
public final class Tls {
    private final Section section;
    private final Optional<Path> trustStore;
    private final Optional<Path> keyStore;
    private final char @Nullable [] trustPassword;
    private final char @Nullable [] keyPassword;

    public Tls(Section section) {
        this.section = section;
        trustStore = section.get("tls.trust-store", value -> Path.of(Values.text(value)));
        keyStore = section.get("tls.key-store", value -> Path.of(Values.text(value)));
        trustPassword =
                section.get("tls.trust-store-password", String::toCharArray).orElse(null);
        keyPassword = section.get("tls.key-store-password", String::toCharArray).orElse(null);
    }

    public boolean hasStores() {
        return trustStore.isPresent() || keyStore.isPresent();
    }

    /** Changes when a store's file is replaced. */
    public List<String> version() {
        return Stream.concat(trustStore.stream(), keyStore.stream())
                .map(Path::toFile)
                .map(file -> file + " " + file.lastModified() + " " + file.length())
                .toList();
    }

    /** The JVM's context if no store is set. A store that cannot be read is reported. */
    public SSLContext context() {
        try {
            if (!hasStores()) {
                return SSLContext.getDefault();
            }
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    keys().map(KeyManagerFactory::getKeyManagers).orElse(null),
                    trust().map(TrustManagerFactory::getTrustManagers).orElse(null),
                    null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("This JVM cannot do TLS", e);
        }
    }

    public Optional<KeyManagerFactory> keys() {
        return keyStore.flatMap(file -> load("tls.key-store", () -> {
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(open(file, keyPassword), keyPassword);
            return keys;
        }));
    }

    public Optional<TrustManagerFactory> trust() {
        return trustStore.flatMap(file -> load("tls.trust-store", () -> {
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(open(file, trustPassword));
            return trust;
        }));
    }

    private static KeyStore open(Path file, char @Nullable [] password) throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance(file.toFile(), password);
        if (store.size() == 0) {
            throw new IOException("it shows no entries, as happens without its password");
        }
        return store;
    }

    private <T> Optional<T> load(String key, Callable<T> loader) {
        try {
            return Optional.of(loader.call());
        } catch (Exception e) {
            section.reject(
                    key,
                    "cannot be read (" + Failures.summary(e) + "); name a PKCS12 or JKS file, and set " + key
                            + "-password");
            return Optional.empty();
        }
    }
}
