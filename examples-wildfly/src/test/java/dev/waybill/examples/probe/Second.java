package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import jakarta.enterprise.context.ApplicationScoped;

/** The handler of a second WAR in an EAR. */
@ApplicationScoped
public class Second {
    @EventPattern("probe.job")
    void job(ProbeClient.Job job) {
        Notes.note("second " + job.number());
    }
}
