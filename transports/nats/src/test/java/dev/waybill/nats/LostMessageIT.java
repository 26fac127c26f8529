package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.TransportUnavailableException;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.NatsServer;
import java.io.IOException;
import java.util.concurrent.CompletionStage;
import java.util.logging.Level;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a change of leader loses without a word. */
class LostMessageIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private final NatsServer server = rig.server();

    @Test
    void lostCallsAreMadeAgainWithoutGivingUpWhatIsHeld() throws IOException {
        Sieve sieve = rig.own(new Sieve(server));
        LogCapture log = rig.own(new LogCapture());
        sieve.lose("$JS.API.CONSUMER.INFO.");
        rig.seen.failing = true;
        Shop shop = rig.start(rig.shop(sieve.url()).config("waybill.queue.lease", "10m"))
                .get(Shop.class);

        sieve.lose(
                "$JS.API.CONSUMER.MSG.NEXT.waybill~orders~paid",
                "$WAYBILL.attempts.",
                "$JS.API.STREAM.MSG.GET.",
                "$JS.ACK.waybill~orders~paid.shop.2.");
        shop.paid("on the second attempt").toCompletableFuture().join();

        rig.awaitEmptyStreams(server);
        Rig.eventually().until(sieve::hasLostAll);
        shop.paid("after").toCompletableFuture().join();
        Rig.eventually().until(() -> rig.seen.payments.get() == 2);
        assertThat(log.atLeast(Level.WARNING)).noneMatch(line -> line.contains("NATS"));
    }

    @Test
    void aLostEventFailsWithoutWaitingForItsTimeout() throws IOException {
        Sieve sieve = rig.own(new Sieve(server));
        Shop shop = rig.start(rig.shop(sieve.url()).config("waybill.client.publish-timeout", "10m"))
                .get(Shop.class);

        sieve.lose(Shop.PAID);
        CompletionStage<Void> lost = shop.paid("lost");
        shop.created("kept");

        assertThat(lost)
                .failsWithin(Rig.PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(TransportUnavailableException.class)
                .withMessageContaining("may have it");
        rig.awaitCalls("orders.created kept #1");
    }
}
