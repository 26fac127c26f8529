package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Delivery;
import dev.waybill.spi.Settled;
import dev.waybill.spi.SortedBatch;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SortedBatchTest {
    @Test
    void everyKindOfSettlementHasAListOfItsOwn() {
        Settlement.Dead dead = new Settlement.Dead("reason", "error");
        List<Settlement> kinds = List.of(Settlement.ACK, new Settlement.Retry(Duration.ofSeconds(1)), dead);
        assertThat(kinds.stream().<Class<?>>map(Object::getClass))
                .as(
                        "a transport that sorts by hand would acknowledge a new kind; offer it through an optional interface")
                .containsExactlyInAnyOrder(Settlement.class.getPermittedSubclasses());

        SortedBatch<Delivery> sorted = SortedBatch.of(
                kinds.stream()
                        .map(kind -> new Settled(null, kind, 1, null, null, null))
                        .toList(),
                Delivery.class);

        assertThat(sorted.acks()).hasSize(1);
        assertThat(sorted.retries()).extracting(SortedBatch.Retry::delay).containsExactly(Duration.ofSeconds(1));
        assertThat(sorted.deaths()).extracting(SortedBatch.Death::cause).containsExactly(dead);
    }
}
