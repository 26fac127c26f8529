package dev.waybill.tck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

/** Element types survive the wire. Records equal only their own kind, so a stray map fails these comparisons. */
interface GenericPayloadTests {
    private static List<Purchase> purchases() {
        return List.of(
                new Purchase("p1", List.of(new Line("bolt", 3_000_000_000L), new Line("nut", 2))),
                new Purchase("p2", List.of()));
    }

    private static Map<String, List<Line>> linesById() {
        return Map.of("p1", purchases().get(0).lines(), "p2", List.of());
    }

    @Test
    default void elementTypesSurviveInEvents(Stage stage) {
        Replica replica = stage.service("billing", PurchaseListener.class).start();
        PurchaseEvents events = stage.client(PurchaseEvents.class);

        events.list(purchases());
        events.map(linesById());

        assertThat(replica.awaitCalls(2)).extracting(Call::payload).containsExactly(purchases(), linesById());
    }

    @Test
    default void elementTypesSurviveInRequestsRepliesAndStages(Stage stage) {
        if (Refusals.ofRequests(stage)) {
            return;
        }
        stage.service("desk", PurchaseDesk.class).start();
        PurchaseCalls calls = stage.client(PurchaseCalls.class);

        assertThat(calls.toMap(purchases())).isEqualTo(linesById());
        assertThat(Patience.resultOf(calls.toMapAsync(purchases()))).isEqualTo(linesById());
        assertThat(calls.toList(linesById())).containsExactlyInAnyOrderElementsOf(purchases());
        assertThat(Patience.resultOf(calls.toListAsync(linesById()))).containsExactlyInAnyOrderElementsOf(purchases());
    }

    record Line(String article, long quantity) {}

    record Purchase(String id, List<Line> lines) {}

    @MessageClient
    interface PurchaseEvents {
        @EventPattern("tck.purchases")
        void list(List<Purchase> purchases);

        @EventPattern(value = "tck.purchases", version = 2)
        void map(Map<String, List<Line>> lines);
    }

    @ApplicationScoped
    class PurchaseListener {
        @EventPattern("tck.purchases")
        void list(MessageContext<List<Purchase>> message, Journal journal) throws Exception {
            journal.handle(message);
        }

        @EventPattern(value = "tck.purchases", version = 2)
        void map(MessageContext<Map<String, List<Line>>> message, Journal journal) throws Exception {
            journal.handle(message);
        }
    }

    @MessageClient
    interface PurchaseCalls {
        @MessagePattern("tck.to-map")
        Map<String, List<Line>> toMap(List<Purchase> purchases);

        @MessagePattern("tck.to-map")
        CompletionStage<Map<String, List<Line>>> toMapAsync(List<Purchase> purchases);

        @MessagePattern("tck.to-list")
        List<Purchase> toList(Map<String, List<Line>> lines);

        @MessagePattern("tck.to-list")
        CompletionStage<List<Purchase>> toListAsync(Map<String, List<Line>> lines);
    }

    @ApplicationScoped
    class PurchaseDesk {
        @MessagePattern("tck.to-map")
        Map<String, List<Line>> toMap(List<Purchase> purchases) {
            Map<String, List<Line>> lines = new HashMap<>();
            purchases.forEach(purchase -> lines.put(purchase.id(), purchase.lines()));
            return lines;
        }

        @MessagePattern("tck.to-list")
        CompletionStage<List<Purchase>> toList(Map<String, List<Line>> lines) {
            return CompletableFuture.supplyAsync(() -> lines.entrySet().stream()
                    .map(entry -> new Purchase(entry.getKey(), entry.getValue()))
                    .toList());
        }
    }
}
