package dev.waybill.examples.probe;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.waybill.EventPattern;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.List;

@ApplicationScoped
public class AnnotatedPayload {
    public record Line(@JsonProperty(defaultValue = "1") int quantity) {}

    @EventPattern("probe.lines")
    void lines(List<Line> lines) {}
}
