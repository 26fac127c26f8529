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
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.util.Optional;
import java.util.Set;

/** A handler whose guard and parameter are beans of its own WAR. */
@Named
@ApplicationScoped
public class InWar implements Scenario {
    @MessageClient
    public interface Calls {
        @MessagePattern("in-war")
        String ask(@Header("role") String role);
    }

    @Priority(1)
    @ApplicationScoped
    public static class Callers implements CallerGuard {
        @Override
        public Optional<Caller> callerOf(InboundMessage message) {
            return Optional.ofNullable(message.header("role")).map(role -> new Caller("tester", Set.of(role)));
        }
    }

    @Dependent
    public static class Answers {
        String next() {
            return "admitted";
        }
    }

    @Inject
    Calls client;

    @Override
    public Object run(String role) {
        try {
            return client.ask(role);
        } catch (MessageRemoteException e) {
            return e.code();
        }
    }

    @RolesAllowed("manager")
    @MessagePattern("in-war")
    String answer(@Header("role") String role, Answers answers, Calls unused) {
        return answers.next();
    }
}
