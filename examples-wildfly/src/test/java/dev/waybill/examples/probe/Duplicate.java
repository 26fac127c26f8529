package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import jakarta.enterprise.context.ApplicationScoped;

/** Handles a contract that {@link ProbeHandlers} has too. */
@ApplicationScoped
public class Duplicate {
    @EventPattern("probe.job")
    void again() {}
}
