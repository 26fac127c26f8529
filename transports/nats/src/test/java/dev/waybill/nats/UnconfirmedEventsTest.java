package dev.waybill.nats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Outgoing;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UnconfirmedEventsTest {
    private final UnconfirmedEvents unconfirmed = new UnconfirmedEvents();

    @Test
    void aLongLineThatKeepsMovingLosesNobody() {
        List<Outgoing> line = Stream.generate(this::send)
                .limit(3 * UnconfirmedEvents.TIMEOUT_TICKS)
                .toList();

        for (Outgoing event : line) {
            assertThat(unconfirmed.tick()).isEmpty();
            unconfirmed.remove(event);
        }
    }

    @Test
    void aLineThatStandsLosesOnlyThoseWhoHaveWaited() {
        List<Outgoing> old = List.of(send(), send());
        for (int i = 0; i < UnconfirmedEvents.TIMEOUT_TICKS; i++) {
            assertThat(unconfirmed.tick()).isEmpty();
        }
        send();

        assertThat(unconfirmed.tick()).isEqualTo(old);
    }

    private Outgoing send() {
        Outgoing event = (Outgoing) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Outgoing.class},
                (self, method, arguments) -> switch (method.getName()) {
                    case "hashCode" -> System.identityHashCode(self);
                    case "equals" -> System.identityHashCode(self) == System.identityHashCode(arguments[0]);
                    default -> method.getName();
                });
        unconfirmed.add(event);
        return event;
    }
}
