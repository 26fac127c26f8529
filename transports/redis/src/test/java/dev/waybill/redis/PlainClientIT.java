package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.DeadLetters;
import dev.waybill.Headers;
import dev.waybill.NoRouteException;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.RedisServer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPubSub;

/** What other programs and operators do on the same server. */
class PlainClientIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private RedisServer server;

    @BeforeEach
    void start() {
        server = rig.server();
    }

    @Test
    void anEntryAddedWithRedisCliReachesItsHandler() {
        Shop shop = rig.shop(server.url());

        server.cli("XADD", Rig.STREAM, "*", "body", "from the shell", "tenant", "acme");

        shop.awaitEvent("from the shell");
        assertThat(shop.seen().headers).containsExactly(Headers.of("tenant", "acme"));
    }

    @Test
    void aMessagePublishedWithRedisCliReachesItsHandler() {
        Shop shop = rig.shop(server.url(), "transport.type", "redis-pubsub");

        assertThat(server.cli("PUBLISH", Orders.CREATED, "from the shell")).isEqualTo("1");

        shop.awaitEvent("from the shell");
    }

    @Test
    void onlyTheLastBodyFieldIsTheBodyEvenAfterARetry() {
        Shop shop = rig.shop(server.url());

        server.cli("XADD", Rig.STREAM, "*", "body", "header", "body", "flaky");

        shop.awaitEvent("flaky");
        assertThat(shop.seen().headers.get(0).header("body")).isEqualTo("header");
    }

    @Test
    void aPlainClientWithATicketGetsItsReply() {
        rig.shop(server.url());
        Jedis listener = rig.client(server);
        CompletableFuture<String> reply = new CompletableFuture<>();
        JedisPubSub inbox = new JedisPubSub() {
            @Override
            public void onSubscribe(String channel, int count) {
                request("mine-1", channel, "7");
            }

            @Override
            public void onMessage(String channel, String message) {
                reply.complete(message);
                unsubscribe();
            }
        };

        new Thread(() -> listener.subscribe(inbox, "waybill:reply:mine")).start();

        assertThat(reply)
                .succeedsWithin(Rig.PATIENCE)
                .asString()
                .startsWith("WAYBILL/1\n")
                .contains("\nwaybill-correlation-id:mine-1\n")
                .endsWith("\n\nfound 7");
    }

    @Test
    void aRequestRunsOnlyWithATicketAndItsReplyIsNeverAnEvent() {
        Shop shop = rig.shop(server.url(), "transport.type", "redis-pubsub", "queue.concurrency", 1);

        server.cli("PUBLISH", Orders.GET, "bare");
        request("mine-1", Orders.CREATED, "aimed");
        server.cli("PUBLISH", Orders.GET, "WAYBILL/1\nwaybill-id:mine-1\n\nrepeated");
        shop.assertCarriesEventsAndRequests("first");
        shop.assertCarriesEventsAndRequests("second");

        assertThat(shop.seen().requests).containsExactly("aimed", "first", "second");
        assertThat(shop.seen().events).containsExactly("first", "second");
        assertThat(server.cli("KEYS", "*")).isEmpty();
    }

    @Test
    void wireTextIsNeverACommandAScriptAKeyOrALogLine() {
        String text = "') redis.call('FLUSHALL') --\r\nFLUSHALL\r\nSEVERE: forged";
        LogCapture log = rig.own(new LogCapture());
        Shop shop = rig.shop(server.url());
        DeadLetters dead = shop.application().get(DeadLetters.class);
        server.cli("SET", "bystander", "here");

        server.cli("XADD", Rig.STREAM, "*", "waybill-id", text, "waybill-pattern", text, text, text, "body", text);
        server.cli("PUBLISH", Orders.GET, "WAYBILL/1\nwaybill-id:bystander\n\nticketless");
        request("mine-1", Orders.GET, "aimed");

        eventually().until(() -> dead.count(Orders.CREATED) == 1);
        shop.assertCarriesEventsAndRequests("after");
        assertThat(dead.list(Orders.CREATED, 1).letters().get(0).headers().header(text))
                .isEqualTo(text);
        assertThat(dead.delete(Orders.CREATED, text)).isFalse();
        assertThat(server.cli("GET", "bystander")).isEqualTo("here");
        eventually().untilAsserted(() -> assertThat(shop.seen().requests).containsExactlyInAnyOrder("aimed", "after"));
        assertThat(log.atLeast(Level.ALL)).isNotEmpty().noneMatch(entry -> entry.contains("\nSEVERE: forged"));
    }

    @Test
    void aDeletedGroupIsRebuiltWithWhatItHadNotRead() {
        Shop shop = rig.shop(server.url());
        server.cli("XGROUP", "CREATE", Rig.STREAM, "other", "0");

        server.cli("XGROUP", "DESTROY", Rig.STREAM, Rig.GROUP);
        server.cli("XADD", Rig.STREAM, "*", "body", "meanwhile");

        shop.awaitEvent("meanwhile");
    }

    @Test
    void everythingIsRebuiltAfterKeysAndScriptsAreFlushed() {
        Shop shop = rig.shop(server.url());

        server.cli("FLUSHALL");
        server.cli("SCRIPT", "FLUSH");

        eventually().until(() -> server.cli("EXISTS", Rig.STREAM).equals("1"));
        shop.assertDoesEverything();
    }

    @Test
    void aStreamWithNoGroupIsNoRoute() {
        server.cli("XADD", Rig.STREAM, "*", "body", "stray");
        Orders orders = rig.shop(server.url(), "consume", Orders.GET).orders();

        assertThatThrownBy(() -> orders.created("lost")).isInstanceOf(NoRouteException.class);
    }

    @Test
    void anAdoptedStreamMustExistAndIsNeverTrimmed() {
        Object[] adopting = {"queue.orders.created.address", "legacy", "queue.orders.created.declare", false};
        assertThatThrownBy(() -> rig.shop(server.url(), adopting)).hasStackTraceContaining("'legacy' does not exist");
        server.cli("XADD", "legacy", "*", "body", "flaky");

        rig.shop(server.url(), adopting)
                .assertRetriesDeadLettersAndReplays(() -> server.cli("XADD", "legacy", "*", "body", "broken"));

        assertThat(server.cli("XLEN", "legacy")).isEqualTo("2");
    }

    @Test
    void maxLengthStillCountsRightAfterARestart() {
        server.cli("XGROUP", "CREATE", Rig.STREAM, "slow", "0", "MKSTREAM");
        Shop before = rig.shop(server.url(), "queue.max-length", 3);
        for (String text : List.of("a", "b", "c", "d")) {
            before.assertCarriesEventsAndRequests(text);
        }
        before.application().close();
        server.restart();
        Orders orders = rig.shop(server.url(), "queue.max-length", 3, "queue.autostart", false)
                .orders();

        List.of("e", "f", "g").forEach(orders::created);

        assertThatThrownBy(() -> orders.created("h")).hasMessageContaining("max-length");
    }

    private void request(String id, String replyTo, String body) {
        server.cli("SET", "waybill:{tickets}:" + id, "", "PX", "60000");
        server.cli(
                "PUBLISH", Orders.GET, "WAYBILL/1\nwaybill-id:" + id + "\nwaybill-reply-to:" + replyTo + "\n\n" + body);
    }
}
