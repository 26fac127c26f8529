package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;

/** Asks for JTA, which this Helidon does not have. */
@ApplicationScoped
public class Unsupported {
    @Transactional
    @EventPattern("job")
    void job() {}
}
