package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import jakarta.ejb.TransactionAttributeType;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.faulttolerance.Asynchronous;
import org.eclipse.microprofile.faulttolerance.Retry;

/** EJB annotations that cannot mean on a handler what they mean elsewhere. */
@Stateless
public class Refused {
    @jakarta.ejb.Asynchronous
    @EventPattern("refused.async")
    public void later() {}

    @RolesAllowed("admin")
    @EventPattern("refused.roles")
    public void secured() {}

    @TransactionAttribute(TransactionAttributeType.MANDATORY)
    @EventPattern("refused.mandatory")
    public void mandatory() {}

    @ApplicationScoped
    public static class NoEjb {
        @TransactionAttribute(TransactionAttributeType.REQUIRES_NEW)
        @EventPattern("refused.attribute")
        void attribute() {}

        @RolesAllowed("admin")
        @EventPattern("refused.unguarded")
        void unguarded() {}

        @Asynchronous
        @EventPattern("refused.forgetful")
        CompletionStage<Void> forgetful() {
            return null;
        }
    }

    @MessageClient
    public interface Calls {
        @Asynchronous
        @EventPattern("refused.escaping")
        CompletionStage<Void> escaping();

        @Retry
        @MessagePattern("refused.staged")
        CompletionStage<String> staged();
    }
}
