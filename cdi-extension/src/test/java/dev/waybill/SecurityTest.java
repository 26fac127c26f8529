package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.support.Script;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.TestApp;
import jakarta.annotation.Priority;
import jakarta.annotation.security.DenyAll;
import jakarta.annotation.security.PermitAll;
import jakarta.annotation.security.RolesAllowed;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Specializes;
import jakarta.enterprise.inject.Stereotype;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SecurityTest {
    @AutoClose
    final TestApp app = new TestApp();

    @ApplicationScoped
    static class FromHeader implements CallerGuard {
        @Override
        public Optional<Caller> callerOf(InboundMessage message) {
            return Optional.ofNullable(message.header("role")).map(role -> new Caller("a " + role, Set.of(role)));
        }
    }

    @Stereotype
    @RolesAllowed("auditor")
    @Guard(FromHeader.class)
    @Retention(RetentionPolicy.RUNTIME)
    @interface Audit {}

    @ApplicationScoped
    @Guard(FromHeader.class)
    @RolesAllowed({"clerk", "manager"})
    static class Refunds {
        @MessagePattern("of-class")
        String ofClass(MessageContext<String> message) {
            return message.get(Caller.KEY).orElseThrow().name();
        }

        @RolesAllowed("manager")
        @EventPattern("refund")
        void refund(Order order, Script script) {
            script.note(order);
        }

        @RolesAllowed("**")
        @MessagePattern("anyone-known")
        void anyoneKnown() {}

        @PermitAll
        @MessagePattern("open")
        void open() {}

        @DenyAll
        @MessagePattern("closed")
        void closed() {}
    }

    interface Books {
        @MessagePattern("stereotyped")
        void read();
    }

    @Audit
    @ApplicationScoped
    static class Ledger implements Books {
        @Override
        public void read() {}
    }

    @MessageClient
    interface Calls {
        @MessagePattern("of-class")
        String ofClass(String text, Headers headers);

        @MessagePattern("anyone-known")
        void anyoneKnown(Headers headers);

        @MessagePattern("open")
        void open(Headers headers);

        @MessagePattern("closed")
        void closed(Headers headers);

        @MessagePattern("stereotyped")
        void stereotyped(Headers headers);
    }

    private static List<String> admitted(Consumer<Headers> call) {
        return Stream.of("nobody", "clerk", "manager", "auditor")
                .filter(role -> {
                    try {
                        call.accept(role.equals("nobody") ? Headers.empty() : Headers.of("role", role));
                        return true;
                    } catch (MessageRemoteException e) {
                        assertThat(e.code()).isEqualTo(Reasons.DENIED);
                        return false;
                    }
                })
                .toList();
    }

    @Test
    void aRequestNeedsTheRoleOfItsMethodOrElseOfItsClass() {
        Calls calls = app.start(Refunds.class, Ledger.class, FromHeader.class, Calls.class)
                .get(Calls.class);

        assertThat(admitted(headers -> calls.ofClass("", headers))).containsExactly("clerk", "manager");
        assertThat(admitted(calls::anyoneKnown)).containsExactly("clerk", "manager", "auditor");
        assertThat(admitted(calls::open)).hasSize(4);
        assertThat(admitted(calls::closed)).isEmpty();
        assertThat(admitted(calls::stereotyped)).containsExactly("auditor");
        assertThat(calls.ofClass("", Headers.of("role", "clerk"))).isEqualTo("a clerk");
    }

    @Test
    void aDeniedEventIsADeadLetter() {
        app.start(Refunds.class, FromHeader.class);

        app.publish("refund", "{\"id\":1}", "role", "clerk");
        app.publish("refund", "{\"id\":2}", "role", "manager");

        assertThat(app.awaitDead("refund", 1).get(0).reason()).isEqualTo(Reasons.DENIED);
        assertThat(app.script.awaitSeen(Order.class, 1)).containsExactly(new Order(2));
    }

    @Priority(1)
    @ApplicationScoped
    static class AdmitsAll implements DeliveryGuard {
        @Override
        public boolean allows(InboundMessage message) {
            return true;
        }
    }

    @ApplicationScoped
    static class Unguarded {
        @RolesAllowed("manager")
        @EventPattern("refund")
        void refund() {}

        @DenyAll
        @EventPattern("closed")
        void closed() {}
    }

    @Test
    void withNoGuardThatSuppliesCallersDeploymentFails() {
        assertThat(app.failure(Unguarded.class, AdmitsAll.class))
                .contains("refund(): has @RolesAllowed, and no guard supplies", "closed(): has @DenyAll", "@PermitAll");
    }

    @Stereotype
    @Priority(5)
    @Retention(RetentionPolicy.RUNTIME)
    @interface Everywhere {}

    @Everywhere
    @ApplicationScoped
    static class ByStereotype extends FromHeader {}

    @Priority(5)
    @ApplicationScoped
    static class Global extends FromHeader {}

    @Specializes
    @ApplicationScoped
    static class Special extends Global {}

    @Dependent
    static class Guards {
        @Produces
        @Everywhere
        CallerGuard guard() {
            return new FromHeader();
        }
    }

    static Stream<List<Class<?>>> globalGuards() {
        return Stream.of(List.of(ByStereotype.class), List.of(Global.class, Special.class), List.of(Guards.class));
    }

    @ParameterizedTest
    @MethodSource("globalGuards")
    void aGuardIsGlobalWhereverItsPriorityComesFrom(List<Class<?>> guard) {
        app.start(Stream.concat(guard.stream(), Stream.of(Unguarded.class)).toArray(Class<?>[]::new));

        app.publish("refund", "", "role", "manager", "waybill-id", "admitted");
        app.publish("refund", "", "role", "clerk", "waybill-id", "denied");

        assertThat(app.awaitDead("refund", 1).get(0).id()).isEqualTo("denied");
    }

    interface Secured {
        @RolesAllowed("manager")
        @EventPattern("job")
        void job();
    }

    @Dependent
    static class RepeatsThePattern implements Secured {
        @Override
        @EventPattern("job")
        public void job() {}
    }

    @Dependent
    @RolesAllowed("manager")
    static class SecuredParent {
        @EventPattern("job")
        void job() {}
    }

    @Dependent
    @Specializes
    static class SpecializesAndRepeats extends SecuredParent {
        @Override
        @EventPattern("job")
        void job() {}
    }

    interface Open {
        @EventPattern("job")
        void job();
    }

    interface Redeclared extends Open {
        @Override
        @RolesAllowed("manager")
        void job();
    }

    @Dependent
    static class OfRedeclared implements Redeclared {
        @Override
        public void job() {}
    }

    @ApplicationScoped
    static class ManagersOnly implements DeliveryGuard {
        @Override
        public boolean allows(InboundMessage message) {
            return "manager".equals(message.header("role"));
        }
    }

    @Guard(ManagersOnly.class)
    interface Guarded extends Open {}

    @Dependent
    static class OfGuarded implements Guarded {
        @Override
        public void job() {}
    }

    static class Made implements Open {
        @Override
        public void job() {}
    }

    @Dependent
    static class SecuredProducer {
        @Produces
        @RolesAllowed("manager")
        Made made() {
            return new Made();
        }
    }

    static Stream<List<Class<?>>> indirectlySecured() {
        return Stream.of(
                List.of(RepeatsThePattern.class),
                List.of(SecuredParent.class, SpecializesAndRepeats.class),
                List.of(OfRedeclared.class),
                List.of(OfGuarded.class, ManagersOnly.class),
                List.of(SecuredProducer.class));
    }

    @ParameterizedTest
    @MethodSource("indirectlySecured")
    void rolesAndGuardsCountWhereverTheHandlerIsDeclared(List<Class<?>> beans) {
        app.with("queue.autostart", "false")
                .start(Stream.concat(beans.stream(), Stream.of(Global.class)).toArray(Class<?>[]::new));
        app.publish("job", "", "role", "manager", "waybill-id", "admitted");
        app.publish("job", "", "role", "clerk", "waybill-id", "denied");

        assertThat(app.get(Consumers.class).create().drainOnce()).isEqualTo(new DrainSummary(2, 0, 1, true));
        assertThat(app.awaitDead("job", 1).get(0).id()).isEqualTo("denied");
    }
}
