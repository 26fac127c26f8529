package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.internal.time.ManualTime;
import dev.waybill.spi.TransportSettings;
import dev.waybill.support.Probe;
import dev.waybill.support.Shop;
import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Named;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CredentialsTest {
    private static final String SECRET = "waybill-test.rotating-secret";

    private final Probe probe = new Probe(new ManualTime());
    private final List<String> logins = new CopyOnWriteArrayList<>();

    @AutoClose
    private final TestApp app = probe.under(new TestApp()).with("transport.username", "shop");

    @Named("vault")
    @ApplicationScoped
    static class Vault implements CredentialsProvider {
        private volatile Supplier<Credentials> next = () -> Credentials.token("first");

        void supply(Supplier<Credentials> credentials) {
            next = credentials;
        }

        @Override
        public Credentials credentials() {
            return next.get();
        }
    }

    @BeforeEach
    void noteLogins() {
        probe.configured = TransportSettings::hasCredentialsProvider;
        probe.connecting = settings -> {
            TransportSettings now = settings.current();
            probe.alive = true;
            logins.add(now.username().orElseThrow() + ":" + now.password().orElseThrow());
        };
    }

    @AfterEach
    void forgetTheSecret() {
        System.clearProperty(SECRET);
    }

    private void awaitTrouble(String text) {
        await().untilAsserted(() ->
                assertThat(app.readiness().getData().orElseThrow().toString()).contains(text));
    }

    @Test
    void eachConnectionReadsThePasswordAgainAsItWasTyped() {
        System.setProperty(SECRET, "old");
        app.with("transport.password", "${" + SECRET + "}").start(Shop.BEANS);

        System.setProperty(SECRET, "ne$$w\n");
        probe.alive = false;

        await().untilAsserted(() -> assertThat(logins).containsExactly("shop:old", "shop:ne$$w"));
    }

    @Test
    void aPasswordThatIsMissingForAWhileIsNamedAndThenFound() {
        System.setProperty(SECRET, "old");
        app.with("transport.password", "${" + SECRET + "}").start(Shop.BEANS);

        System.clearProperty(SECRET);
        probe.alive = false;
        awaitTrouble("waybill.transport.password");

        System.setProperty(SECRET, "new");
        await().untilAsserted(() -> assertThat(logins).containsExactly("shop:old", "shop:new"));
    }

    @Test
    void aProviderIsAskedForEachConnectionAndAgainAfterItFails() {
        Vault vault = app.with("transport.credentials-provider", "vault")
                .start(withVault())
                .get(Vault.class);

        vault.supply(() -> {
            throw new IllegalStateException("sealed");
        });
        probe.alive = false;
        awaitTrouble("credentials-provider supplied no credentials");

        vault.supply(() -> Credentials.of("lease-2", "second"));
        await().untilAsserted(() -> assertThat(logins).containsExactly("shop:first", "lease-2:second"));
    }

    @Test
    void aProviderThatIsNoBeanFailsTheDeployment() {
        assertThat(app.with("transport.credentials-provider", "safe").failure(withVault()))
                .contains("names no bean of the type CredentialsProvider");
    }

    @Test
    void aProviderBesideAPasswordFailsTheDeployment() {
        app.with("transport.credentials-provider", "vault").with("transport.password", "hunter2");

        assertThat(app.failure(withVault())).contains("would be replaced").doesNotContain("hunter2");
    }

    @Test
    void aProviderThatItsTransportWouldIgnoreFailsTheDeployment() {
        probe.configured = settings -> {};

        assertThat(app.with("transport.credentials-provider", "vault").failure(withVault()))
                .contains("takes no provider");
    }

    @Test
    void credentialsDoNotPrintTheirSecret() {
        assertThat(Credentials.of("shop", "hunter2").toString())
                .contains("shop")
                .doesNotContain("hunter2");
    }

    private static Class<?>[] withVault() {
        return Stream.concat(Stream.of(Shop.BEANS), Stream.of(Vault.class)).toArray(Class<?>[]::new);
    }
}
