package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.EventPattern;
import dev.waybill.Header;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.NoRouteException;
import dev.waybill.Reasons;
import dev.waybill.tck.app.Application;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exchanges, queues and routing keys that another team chose. */
class ForeignTopologyIT {
    @RegisterExtension
    final Rig rig = new Rig();

    private final Seen seen = new Seen();

    static final class Seen {
        final List<String> calls = new CopyOnWriteArrayList<>();
    }

    @ApplicationScoped
    static class Orders {
        @EventPattern("orders.created")
        void created(
                MessageContext<Integer> message,
                @Header("waybill-routing-key") Optional<String> key,
                @Header("waybill-correlation-id") Optional<String> correlation,
                Seen seen) {
            seen.calls.add(message.pattern() + " " + key.orElse("-") + " " + correlation.orElse("-"));
            if (message.payload() == 0) {
                throw new IllegalStateException("Not yet");
            }
        }
    }

    @MessageClient
    interface Calls {
        @EventPattern("orders.created")
        void created(int id);

        @EventPattern("orders.shipped")
        CompletionStage<Void> shipped(int id);
    }

    private Application.Builder application(Class<?>... beans) {
        return rig.application(beans).instance(Seen.class, seen);
    }

    @Test
    void anAdoptedQueueTakesItsListedKeysAndKeepsThemThroughRetriesAndReplays() throws IOException {
        String legacy = rig.group + "-legacy";
        rig.bare.channel().exchangeDeclare(legacy, "fanout");
        rig.bare.channel().queueDeclare(legacy, true, false, false, null);
        rig.bare.channel().queueBind(legacy, legacy, "");
        DeadLetters dead = rig.start(application(Orders.class)
                        .config("waybill.queue.max-attempts", 2)
                        .config("waybill.queue.retry-delay", "50ms")
                        .config("waybill.queue.orders.created.address", legacy)
                        .config("waybill.queue.orders.created.declare", false)
                        .config("waybill.queue.orders.created.routing-keys", "orders.created.eu,warehouse-7"))
                .get(DeadLetters.class);
        BasicProperties correlated =
                new BasicProperties.Builder().correlationId("c1").build();

        rig.bare.publish(legacy, "orders.created.us", "1");
        rig.bare.publish(legacy, "orders.created.eu", "1");
        rig.bare.publish(legacy, "warehouse-7", correlated, "0".getBytes(UTF_8));
        Rig.eventually().until(() -> dead.count("orders.created") == 2);
        List<DeadLetter> letters = dead.list("orders.created", 2).letters();
        dead.replay("orders.created", letters.get(1).key());

        assertThat(letters.get(0).reason()).isEqualTo(Reasons.UNHANDLED);
        assertThat(letters.get(0).error()).contains("'orders.created.us'", "waybill.queue.orders.created.routing-keys");
        Rig.eventually().until(() -> seen.calls.size() == 5);
        assertThat(seen.calls.get(0)).isEqualTo("orders.created orders.created.eu -");
        assertThat(seen.calls.subList(1, 5)).containsOnly("orders.created warehouse-7 c1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "fanout", "headers"})
    void anExistingExchangeOfAnyTypeCarriesEvents(String type) throws IOException {
        rig.bare.channel().exchangeDeclare(rig.exchange, type, true, false, Map.of("alternate-exchange", "elsewhere"));

        rig.start(application(Orders.class, Calls.class)).get(Calls.class).created(1);

        Rig.eventually().untilAsserted(() -> assertThat(seen.calls).containsExactly("orders.created - -"));
    }

    @Test
    void aMissingExchangeIsMadeWithTheTypeThatItsOwnerExpects() throws IOException {
        rig.start(application(Orders.class).config("waybill.transport.exchange-type", "Direct"));

        assertThat(rig.bare.channel().exchangeDeclare(rig.exchange, "direct", true))
                .isNotNull();
    }

    @Test
    void aClientPatternHasItsOwnExchangeAndKeyAndItsAbsenceHurtsNoOther() throws IOException {
        String theirs = rig.group + "-theirs";
        Calls calls = rig.start(application(Orders.class, Calls.class)
                        .config("waybill.client.orders.shipped.exchange", theirs)
                        .config("waybill.client.orders.shipped.routing-key", "warehouse 7"))
                .get(Calls.class);

        for (int i = 0; i < 20; i++) {
            CompletionStage<Void> missing = calls.shipped(i);
            calls.created(1);
            assertThat(missing)
                    .failsWithin(Rig.PATIENCE)
                    .withThrowableThat()
                    .withMessageContaining("no exchange '" + theirs);
        }
        rig.bare.channel().exchangeDeclare(theirs, "direct");
        rig.bare.channel().queueDeclare(theirs, true, false, false, null);
        assertThat(calls.shipped(1))
                .failsWithin(Rig.PATIENCE)
                .withThrowableThat()
                .withCauseInstanceOf(NoRouteException.class);
        rig.bare.channel().queueBind(theirs, theirs, "warehouse 7");
        assertThat(calls.shipped(7)).succeedsWithin(Rig.PATIENCE);

        GetResponse shipped = rig.bare.take(theirs);
        assertThat(shipped.getBody()).asString(UTF_8).isEqualTo("7");
        assertThat(shipped.getEnvelope().getRoutingKey()).isEqualTo("warehouse 7");
    }
}
