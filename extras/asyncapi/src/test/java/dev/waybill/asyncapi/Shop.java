package dev.waybill.asyncapi;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.waybill.Batch;
import dev.waybill.EventPattern;
import dev.waybill.Header;
import dev.waybill.JsonCustomizer;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import jakarta.json.bind.annotation.JsonbProperty;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotEmpty;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletionStage;

/** An application with one of everything that a document shows. */
final class Shop {
    private Shop() {}

    enum Speed {
        SLOW,
        FAST
    }

    record Line(
            @NotNull @Pattern(regexp = "[a-z]+") String sku,
            @Positive int unitCount) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Order(
            @NotNull UUID orderId,
            @NotEmpty List<@Valid Line> lines,
            @JsonbProperty("memo") @Size(max = 5) String note,
            Instant placedAt,
            LocalDateTime localTime,
            Duration patience,
            Optional<Speed> speed,
            Map<String, BigDecimal> prices,
            byte[] seal,
            Order replaces) {}

    @MessageClient
    interface Calls {
        @EventPattern(value = "orders.placed", version = 2)
        void placed(Order order, @Header("speed") Speed speed);

        @EventPattern(value = "orders.placed", version = 2)
        CompletionStage<Void> placedAsync(Order order, @Header("tenant") UUID tenant);

        @EventPattern(value = "audit", content = "text")
        void audit(String line);

        @MessagePattern("lines.get")
        List<Line> lines(UUID order);
    }

    @ApplicationScoped
    static class Handlers {
        @Inject
        Calls calls;

        @EventPattern("orders.placed")
        void placed(Batch<Line> lines) {}

        @EventPattern(value = "orders.placed", version = 2)
        void placedV2(Order order, @Header("speed") Speed speed) {}

        @MessagePattern("lines.get")
        Optional<List<Line>> lines(MessageContext<UUID> order) {
            return Optional.empty();
        }

        @MessagePattern(value = "ping", content = "binary")
        void ping() {}
    }

    @Dependent
    static class SnakeCase implements JsonCustomizer {
        @Override
        public void customize(ObjectMapper mapper) {
            mapper.setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
        }
    }
}
