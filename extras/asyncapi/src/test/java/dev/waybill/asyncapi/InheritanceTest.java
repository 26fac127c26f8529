package dev.waybill.asyncapi;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import dev.waybill.EventPattern;
import dev.waybill.asyncapi.internal.AsyncApiExtension;
import dev.waybill.tck.app.Application;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class InheritanceTest {
    static class Entity {
        public String createdBy;
    }

    @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
    static class Invoice extends Entity {
        public String dueDate;
    }

    @ApplicationScoped
    static class Handlers {
        @EventPattern("invoiced")
        void invoiced(Invoice invoice) {}
    }

    @Test
    void anInheritedFieldIsNamedByTheRulesOfTheSubclass() throws IOException {
        try (Application application =
                Application.of(Handlers.class).extension(AsyncApiExtension::new).start()) {
            JsonNode document =
                    new ObjectMapper().readTree(application.get(AsyncApi.class).json());

            assertThat(document.at("/channels/invoiced/messages/v1.json/payload/properties")
                            .fieldNames())
                    .toIterable()
                    .containsExactlyInAnyOrder("created_by", "due_date");
        }
    }
}
