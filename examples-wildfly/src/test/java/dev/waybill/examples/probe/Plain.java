package dev.waybill.examples.probe;

import dev.waybill.MessagePattern;
import jakarta.enterprise.context.ApplicationScoped;

/** Handlers that need nothing of the server. */
@ApplicationScoped
public class Plain {
    @MessagePattern("probe.surroundings")
    String surroundings() {
        return "plain";
    }
}
