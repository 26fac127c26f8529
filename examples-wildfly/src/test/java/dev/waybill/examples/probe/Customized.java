package dev.waybill.examples.probe;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.waybill.EventPattern;
import dev.waybill.JsonCustomizer;
import jakarta.enterprise.context.ApplicationScoped;

/** Uses Jackson for Waybill's sake alone. */
@ApplicationScoped
public class Customized implements JsonCustomizer {
    @Override
    public void customize(ObjectMapper mapper) {
        mapper.setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);
        Notes.note("customized");
    }

    @EventPattern("probe.tree")
    void tree(JsonNode tree) {}
}
