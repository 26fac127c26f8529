package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import jakarta.annotation.Resource;
import jakarta.ejb.SessionContext;

/** A session bean that only ejb-jar.xml declares. */
public class Described {
    @Resource
    SessionContext context;

    @EventPattern("probe.job")
    public void job(MessageContext<ProbeClient.Job> message) {
        if (message.attempt() == 1) {
            context.setRollbackOnly();
        }
        Notes.note("described attempt=" + message.attempt());
    }
}
