package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Wire;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.Certificates;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.RedisServer;
import dev.waybill.tck.broker.TcpProxy;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.stream.IntStream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionIT {
    // The rule that the manual gives.
    static final String USER = "user shop on >s3cret ~waybill:* &waybill:reply:* &orders.*"
            + " +@read +@write +@pubsub +@scripting +@connection -@dangerous +time +info +cluster|slots";

    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(strings = {"redis-streams", "redis-pubsub"})
    void aSilentLinkIsNoticedAndReplaced(String type) {
        TcpProxy proxy = rig.own(TcpProxy.to(rig.server().port()));
        Shop shop = rig.shop(
                "redis://127.0.0.1:" + proxy.port(), "transport.type", type, "transport.read-timeout-seconds", 2);
        shop.assertCarriesEventsAndRequests("before");

        proxy.silence();
        eventually()
                .atMost(Duration.ofSeconds(10))
                .until(() -> !shop.application().isReady());
        proxy.resume();

        eventually().until(shop.application()::isReady);
        shop.assertCarriesEventsAndRequests("after");
    }

    @Test
    void aRestrictedUserWorksInItsDatabase() {
        RedisServer server = rig.server(USER);

        rig.shop("redis://shop:s3cret@127.0.0.1:" + server.port() + "/3").assertDoesEverything();

        assertThat(server.cli("-n", "3", "EXISTS", Rig.STREAM)).isEqualTo("1");
        assertThat(server.cli("DBSIZE")).isEqualTo("0");
    }

    @Test
    void aRequestRunsOnlyInItsCallersDatabase() {
        String url = rig.server().url();
        Shop staging = rig.shop(url + "/1");
        Shop production = rig.shop(url + "/2");

        IntStream.range(0, 50).forEach(i -> production.orders().get("real"));

        staging.assertCarriesEventsAndRequests("staged");
        assertThat(staging.seen().requests).containsExactly("staged");
        assertThat(production.seen().requests).hasSize(50).containsOnly("real");
    }

    @Test
    void aLonePasswordIsTheDefaultUsers() {
        rig.shop(rig.server("requirepass s3cret").url(), "transport.password", "s3cret")
                .assertCarriesEventsAndRequests("in");
    }

    @Test
    void refusedCredentialsFailTheDeploymentAtOnceAndAreNotQuoted() {
        String url = rig.server(USER, "requirepass other").url();

        assertThatThrownBy(() -> rig.shop(url, "transport.username", "shop", "transport.password", "wr0ng"))
                .hasStackTraceContaining("could not open")
                .hasStackTraceContaining("WRONGPASS")
                .satisfies(e -> assertThat(Throwables.getStackTrace(e)).doesNotContain("wr0ng"));
        assertThatThrownBy(() -> rig.shop(url)).hasStackTraceContaining("NOAUTH");
    }

    @Test
    void anOddPasswordWorksAndIsNeverShown() {
        String password = "s3cret:@/?#%+é";
        RedisServer server = rig.server("requirepass " + password);
        String escaped = "redis://:" + URLEncoder.encode(password, UTF_8) + "@" + Loopback.HOST + ":";
        LogCapture log = rig.own(new LogCapture());
        List<String> shown = new ArrayList<>();

        rig.shop(server.url(), "transport.password", password).application().close();
        Shop shop = rig.shop(escaped + server.port());
        shop.assertCarriesEventsAndRequests("in");
        for (String url : List.of(
                escaped.replace("s3cret", "s3cret2") + server.port(),
                escaped + Loopback.freePort(),
                escaped + "port",
                "redis://:" + password + "@" + Loopback.HOST + ":" + server.port(),
                "redis://shop:s3cret",
                server.url() + "?password=s3cret")) {
            shown.add(Throwables.getStackTrace(
                    catchThrowable(() -> rig.shop(url, "transport.connect-timeout", "200ms"))));
        }
        server.kill();
        eventually().until(() -> !shop.application().isReady());
        shown.add(shop.application().readiness().getData().orElseThrow().toString());
        shown.addAll(log.atLeast(Level.ALL));

        assertThat(shown).noneMatch(text -> text.contains("s3cret"));
    }

    @Test
    void aRefusalDoesNotQuoteTheMessage() {
        Orders orders = rig.shop(rig.server("rename-command XADD \"\"").url()).orders();

        assertThatThrownBy(() -> orders.created("private"))
                .hasMessageContaining("unknown command")
                .satisfies(e -> assertThat(Throwables.getStackTrace(e)).doesNotContain(Wire.ID, "private"));
    }

    @Test
    void aForbiddenChannelIsNamedAsTheFault() {
        String url = rig.server("user shop on >s3cret ~* +@all").url();

        assertThatThrownBy(() -> rig.shop(url, "transport.username", "shop", "transport.password", "s3cret"))
                .hasStackTraceContaining("refused SUBSCRIBE: NOPERM");
    }

    @Test
    void mistakesInTheUrlAreExplained() {
        String url = rig.server().url();

        assertThatThrownBy(() -> rig.shop(url + "/orders")).hasStackTraceContaining("not a database number");
        assertThatThrownBy(() -> rig.shop(url + "/99")).hasStackTraceContaining("refused SELECT");
        assertThatThrownBy(() -> rig.shop(url.replace("//", "//s3cret@")))
                .hasStackTraceContaining("without a colon")
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void tlsVerifiesTheCertificatesAndTheHostName(@TempDir Path directory) {
        Certificates certificates = Certificates.createIn(directory);
        int port = Loopback.freePort();
        RedisServer server = rig.server(RedisServer.tlsListener(port, certificates));

        Shop shop = secured("localhost", port, certificates.trustStore());
        shop.assertDoesEverything();
        // It would compete for the last event below.
        shop.application().close();

        assertThatThrownBy(() -> secured(Loopback.HOST, port, certificates.trustStore()))
                .hasStackTraceContaining("could not open")
                .hasStackTraceContaining("No subject alternative names");
        assertThatThrownBy(() -> secured("localhost", port, certificates.untrustedStore()))
                .hasStackTraceContaining("could not open")
                .hasStackTraceContaining("PKIX");

        server.cli("CONFIG", "SET", "tls-auth-clients", "yes");
        assertThatThrownBy(() ->
                        secured("localhost", port, certificates.trustStore(), "transport.connect-timeout", "300ms"))
                .hasStackTraceContaining("could not connect");
        secured(
                        "localhost",
                        port,
                        certificates.trustStore(),
                        "transport.tls.key-store",
                        certificates.keyStore(),
                        "transport.tls.key-store-password",
                        Certificates.PASSWORD)
                .assertCarriesEventsAndRequests("identified");
    }

    @Test
    void aServerThatIsStillLoadingIsWaitedForAndNotRefused() {
        // The delay is in microseconds, for each command of the append-only file.
        RedisServer server = rig.server("key-load-delay 100", "appendfsync always");
        server.cli("EVAL", "for i = 1, 300000 do redis.call('INCR', 'filler') end", "0");
        server.kill();
        CompletableFuture<Void> loaded = CompletableFuture.runAsync(server::start, task -> new Thread(task).start());
        eventually()
                .ignoreException(IllegalStateException.class)
                .until(() -> server.cli("INFO", "persistence").lines().anyMatch("loading:1"::equals));

        assertThatThrownBy(() -> rig.transport(server.port()))
                .isInstanceOf(TransportUnavailableException.class)
                .hasMessageContaining("still loading");

        server.cli("CONFIG", "SET", "key-load-delay", "0");
        assertThat(loaded).succeedsWithin(Rig.PATIENCE);
        rig.shop(server.url()).assertCarriesEventsAndRequests("loaded");
    }

    private Shop secured(String host, int port, Path trustStore, Object... more) {
        List<Object> config = new ArrayList<>(List.of(more));
        config.addAll(List.of(
                "transport.tls.trust-store", trustStore, "transport.tls.trust-store-password", Certificates.PASSWORD));
        return rig.shop("rediss://" + host + ":" + port, config.toArray());
    }
}
