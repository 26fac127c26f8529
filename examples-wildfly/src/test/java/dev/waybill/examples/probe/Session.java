package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import dev.waybill.MessageContext;
import jakarta.annotation.Resource;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Stateless;

/** An EJB that asks for a redelivery as a message-driven bean would. */
@Stateless
public class Session {
    @Resource
    SessionContext context;

    @EventPattern("probe.job")
    public void job(MessageContext<ProbeClient.Job> message) {
        if (message.attempt() == 1) {
            context.setRollbackOnly();
        }
        Notes.note("session attempt=" + message.attempt());
    }
}
