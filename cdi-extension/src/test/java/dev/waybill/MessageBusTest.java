package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.waybill.support.TestApp;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.util.TypeLiteral;
import jakarta.transaction.UserTransaction;
import jakarta.validation.constraints.Positive;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MessageBusTest {
    @AutoClose
    final TestApp app = new TestApp();

    record Item(@Positive int id) {}

    @ApplicationScoped
    static class Store {
        final List<Object> seen = new CopyOnWriteArrayList<>();

        List<Object> seen() {
            return seen;
        }

        @EventPattern("items.added")
        void added(Item item, MessageBus unused) {
            seen.add(item);
        }

        @EventPattern(value = "items.noted", content = "text", version = 2)
        void noted(String text) {
            seen.add(text);
        }

        @MessagePattern("items.find")
        Optional<List<Item>> find(List<Integer> ids) {
            return ids.isEmpty()
                    ? Optional.empty()
                    : Optional.of(ids.stream().map(Item::new).toList());
        }

        @MessagePattern("items.count")
        int count(String shelf) {
            throw new ReplyException("no-shelf", shelf);
        }
    }

    private MessageBus bus() {
        return app.start(Store.class).get(MessageBus.class);
    }

    @Test
    void itPublishesAnyPayloadThatAClientCould() {
        MessageBus bus = bus();

        bus.publish("items.added", new Item(1));
        bus.publish("items.added", Map.of("id", 2));
        assertThat(bus.to("items.noted").content("text").version(2).publishAsync("hello"))
                .succeedsWithin(Duration.ofSeconds(30));

        await().untilAsserted(() ->
                assertThat(app.get(Store.class).seen()).containsExactlyInAnyOrder(new Item(1), new Item(2), "hello"));
    }

    @Test
    void aReplyMayBeGenericOrAbsent() {
        MessageBus.Message find = bus().to("items.find");
        TypeLiteral<Optional<List<Item>>> items = new TypeLiteral<>() {};

        assertThat(find.request(List.of(1, 2), items)).contains(List.of(new Item(1), new Item(2)));
        assertThat(find.requestAsync(List.of(), items))
                .succeedsWithin(Duration.ofSeconds(30))
                .isEqualTo(Optional.empty());
    }

    @Test
    void itFailsAsAClientWould() {
        MessageBus bus = bus();

        assertThatThrownBy(() -> bus.publish("items.added", new Item(-1))).isInstanceOf(InvalidMessageException.class);
        assertThatThrownBy(() -> bus.publish("nobody", new Item(1))).isInstanceOf(NoRouteException.class);
        assertThatThrownBy(() -> bus.request("items.count", "top", int.class))
                .isInstanceOf(MessageRemoteException.class)
                .hasMessageContaining("top");
        assertThatThrownBy(
                        () -> bus.to("items.count").delay(Duration.ofSeconds(1)).request("top", int.class))
                .hasMessageContaining("can have no key, delay or topic");
        assertThatThrownBy(
                        () -> bus.to("items.added").header("waybill-id", "mine").publish(new Item(1)))
                .hasMessageContaining("header of Waybill");
        assertThatThrownBy(() -> bus.to("items.added").key(null).publish(new Item(1)))
                .hasMessageContaining("is null");
        assertThat(bus.to("items.added").publishAsync(null))
                .failsWithin(Duration.ZERO)
                .withThrowableThat()
                .withCauseInstanceOf(InvalidMessageException.class);
        for (String name : List.of("", "a b", "a.*", "a\r\nPUB b", "x.dead", "waybill-control.shop")) {
            assertThatThrownBy(() -> bus.publish(name, new Item(1))).isInstanceOf(InvalidMessageException.class);
        }
    }

    @Test
    void aPatternThatNoClientHasMayHaveKeysOfItsOwnOrOfItsTopic() {
        app.with("client.tenants.acme.require-consumer", "false").with("client.audit.require-consumer", "false");
        MessageBus bus = bus();

        bus.publish("tenants.acme", new Item(1));
        bus.to("audit.anything").topic("audit").publish(new Item(1));

        assertThatThrownBy(() -> bus.publish("tenants.other", new Item(1))).isInstanceOf(NoRouteException.class);
    }

    @Test
    void aRolledBackTransactionPublishesNothing() throws Exception {
        MessageBus bus = app.withJta().start(Store.class).get(MessageBus.class);
        UserTransaction transaction = com.arjuna.ats.jta.UserTransaction.userTransaction();

        transaction.begin();
        bus.publish("items.added", new Item(1));
        transaction.rollback();
        transaction.begin();
        bus.publish("items.added", new Item(2));
        transaction.commit();

        await().untilAsserted(() -> assertThat(app.get(Store.class).seen()).containsExactly(new Item(2)));
    }
}
