package dev.waybill.examples.probe;

import dev.waybill.DeliveryChain;
import dev.waybill.DeliveryMiddleware;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import org.jboss.logging.MDC;

/** Puts each message's tenant in the server's MDC. */
@Priority(1)
@ApplicationScoped
public class Logged implements DeliveryMiddleware {
    @Override
    public void around(DeliveryChain chain) throws Exception {
        MDC.put("tenant", "<" + chain.messages().get(0).header("tenant") + ">");
        try {
            chain.proceed();
        } finally {
            MDC.remove("tenant");
        }
    }
}
