package dev.waybill.examples.probe;

import dev.waybill.Caller;
import dev.waybill.CallerGuard;
import dev.waybill.Header;
import dev.waybill.InboundMessage;
import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import dev.waybill.MessageRemoteException;
import jakarta.annotation.Priority;
import jakarta.annotation.security.RolesAllowed;
import jakarta.decorator.Decorator;
import jakarta.decorator.Delegate;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.inject.Specializes;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Optional;
import java.util.Set;

/** Calls a secured, specialized handler through an intercepted and decorated client. */
@Path("/refunds/{role}")
@RequestScoped
public class Refunds {
    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Lenient {}

    @Lenient
    @Priority(1)
    @Interceptor
    public static class Leniency {
        @AroundInvoke
        Object around(InvocationContext call) throws Exception {
            try {
                return call.proceed();
            } catch (MessageRemoteException e) {
                return e.code();
            }
        }
    }

    @MessageClient
    public interface Calls {
        @Lenient
        @MessagePattern("refund")
        String refund(@Header("role") String role);
    }

    @Decorator
    @Priority(1)
    public static class Polite implements Calls {
        @Inject
        @Delegate
        Calls delegate;

        @Override
        public String refund(String role) {
            return delegate.refund(role) + ", thank you";
        }
    }

    @Priority(1)
    @ApplicationScoped
    public static class Callers implements CallerGuard {
        @Override
        public Optional<Caller> callerOf(InboundMessage message) {
            return Optional.of(new Caller("tester", Set.of(message.header("role"))));
        }
    }

    @ApplicationScoped
    public static class Desk {
        @RolesAllowed({"manager", "failing"})
        @MessagePattern("refund")
        String refund(@Header("role") String role) {
            return "never";
        }
    }

    @Specializes
    @ApplicationScoped
    public static class NightDesk extends Desk {
        @Override
        String refund(String role) {
            if (role.equals("failing")) {
                throw new IllegalStateException("rate table not loaded");
            }
            return "refunded at night";
        }
    }

    @Inject
    Calls calls;

    @GET
    public String refund(@PathParam("role") String role) {
        return calls.refund(role);
    }
}
