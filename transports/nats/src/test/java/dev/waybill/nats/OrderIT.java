package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Broadcast;
import dev.waybill.EventPattern;
import dev.waybill.MessageBus;
import dev.waybill.tck.app.Application;
import dev.waybill.tck.app.LogCapture;
import dev.waybill.tck.broker.NatsServer;
import io.nats.client.api.ConsumerInfo;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What order, delays and broadcasts rely on in this broker. */
class OrderIT {
    private static final String PATTERN = "steps";
    private static final String STREAM = Names.events(PATTERN);

    @RegisterExtension
    final Rig rig = new Rig();

    @ApplicationScoped
    static class Steps {
        @EventPattern(PATTERN)
        void on(int number, Shop.Seen seen) {
            seen.calls.add("" + number);
        }
    }

    @ApplicationScoped
    static class Listener {
        @EventPattern(PATTERN)
        @Broadcast
        void on() {}
    }

    private Application start(NatsServer server, Class<?> handler) {
        return rig.start(Application.of(handler)
                .instance(Shop.Seen.class, rig.seen)
                .config("waybill.transport.url", server.url())
                .config("waybill.group", "shop")
                .config("waybill.consume", "*")
                .config("waybill.queue.lease", "2s")
                .config("waybill.queue.ordered", true));
    }

    private static List<ConsumerInfo> consumers(NatsServer server, String stream) {
        return Bare.on(server, nats -> nats.jetStreamManagement().getConsumers(stream));
    }

    @Test
    void anEventThatAnotherReaderTookKeepsItsFollowersWaiting() {
        NatsServer server = rig.server();
        MessageBus bus = start(server, Steps.class).get(MessageBus.class);

        // The server serves pulls in turn, so one of these events goes astray.
        Bare.on(server, nats -> {
            var thief = nats.subscribe(nats.createInbox());
            nats.publish("$JS.API.CONSUMER.MSG.NEXT." + STREAM + ".shop", thief.getSubject(), "1".getBytes(UTF_8));
            nats.flush(Rig.PATIENCE);
            IntStream.range(0, 20).forEach(number -> bus.publish(PATTERN, number));
            assertThat(thief.nextMessage(Rig.PATIENCE).isJetStream()).isTrue();
            return nats;
        });

        Rig.eventually().until(() -> rig.seen.calls.contains("19"));
        assertThat(rig.seen.calls.stream().distinct().map(Integer::valueOf))
                .containsExactlyElementsOf(IntStream.range(0, 20).boxed().toList());
    }

    @Test
    void eventsWithALongDelayArePendingAtNoConsumer() {
        NatsServer server = rig.server();
        MessageBus bus = start(server, Steps.class).get(MessageBus.class);

        IntStream.range(0, 200)
                .forEach(number ->
                        bus.to(PATTERN).delay(Duration.ofHours(number + 1)).publish(number));

        Rig.eventually()
                .ignoreExceptions()
                .until(() -> Bare.on(
                                server,
                                nats -> nats.jetStreamManagement()
                                        .getStreamInfo("waybill-delays~shop")
                                        .getStreamState()
                                        .getMsgCount())
                        == 200);
        Rig.eventually()
                .untilAsserted(() -> assertThat(consumers(server, STREAM))
                        .singleElement()
                        .matches(consumer -> consumer.getNumAckPending() == 0));
        assertThat(Bare.<Long>on(
                        server,
                        nats -> nats.jetStreamManagement()
                                .getStreamInfo("waybill-delays~shop")
                                .getStreamState()
                                .getSubjectCount()))
                .isLessThan(35);
    }

    @Test
    void theServerIsToldToDeleteAListenerThatNobodyPullsFrom() {
        NatsServer server = rig.server();
        Application application = start(server, Listener.class);

        assertThat(consumers(server, STREAM))
                .singleElement()
                .matches(consumer -> consumer.getConsumerConfiguration()
                        .getInactiveThreshold()
                        .equals(Duration.ofMinutes(1)));
        application.close();
        assertThat(consumers(server, STREAM)).isEmpty();
    }

    @Test
    @Tag("extended")
    void aDelayUsesNoAttemptWhereTheAccountHasNoRoomForItsStream() {
        NatsServer roomy = rig.server();
        rig.start(rig.shop(roomy.url())).close();
        int streams = Bare.on(
                roomy, nats -> nats.jetStreamManagement().getStreamNames().size());
        LogCapture log = rig.own(new LogCapture());
        Application shop = rig.start(rig.shop(rig.server(AccountLimitsIT.account("max_streams: " + streams))
                        .url())
                .config("waybill.queue.lease", "2s"));

        // The shortest delay that always moves to that stream.
        shop.get(MessageBus.class)
                .to(Shop.CREATED)
                .content("text")
                .delay(Duration.ofSeconds(31))
                .publish("late");

        Rig.eventually().atMost(Duration.ofMinutes(2)).until(() -> !rig.seen.calls.isEmpty());
        assertThat(rig.seen.calls).containsExactly(Shop.CREATED + " late #1");
        assertThat(log.atLeast(Level.WARNING)).anyMatch(line -> line.contains("find no room in waybill-delays"));
    }

    @Test
    void acknowledgementsThatAKilledServerForgotHoldUpNoOwner() throws IOException {
        NatsServer server = rig.server();
        start(server, Steps.class).close();
        List<String> replies = Bare.on(server, nats -> {
            for (int number = 0; number < 10; number++) {
                nats.jetStream().publish(PATTERN, ("" + number).getBytes(UTF_8));
            }
            var reader = nats.subscribe(nats.createInbox());
            nats.publish("$JS.API.CONSUMER.MSG.NEXT." + STREAM + ".shop", reader.getSubject(), "10".getBytes(UTF_8));
            List<String> taken = new ArrayList<>();
            while (taken.size() < 10) {
                taken.add(reader.nextMessage(Rig.PATIENCE).getReplyTo());
            }
            return taken;
        });
        server.terminate();
        Path state = server.directory().resolve("storage/jetstream/$G/streams/" + STREAM + "/obs/shop/o.dat");
        byte[] allPending = Files.readAllBytes(state);
        server.start();
        Bare.on(server, nats -> {
            for (String reply : replies.subList(3, 7)) {
                nats.request(reply, new byte[0], Rig.PATIENCE);
            }
            return nats;
        });
        Rig.eventually()
                .until(() -> Bare.on(
                                server,
                                nats -> nats.jetStreamManagement()
                                        .getStreamInfo(STREAM)
                                        .getStreamState()
                                        .getMsgCount())
                        == 6);
        server.terminate();
        Files.write(state, allPending);
        server.start();

        start(server, Steps.class);

        Rig.eventually().untilAsserted(() -> assertThat(rig.seen.calls).containsExactly("0", "1", "2", "7", "8", "9"));
    }
}
