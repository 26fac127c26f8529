package dev.waybill.internal.cdi;

import dev.waybill.Caller;
import dev.waybill.DeliveryGuard;
import dev.waybill.InboundMessage;
import dev.waybill.internal.contract.Annotations;
import dev.waybill.internal.contract.HandlerDeclaration;
import dev.waybill.internal.contract.HandlerMethod;
import jakarta.annotation.security.DenyAll;
import jakarta.annotation.security.PermitAll;
import jakarta.annotation.security.RolesAllowed;
import java.lang.annotation.Annotation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Enforces a handler's {@code @RolesAllowed} or {@code @DenyAll}, after its other guards. */
public record AccessRule(String annotation, Set<String> roles) implements DeliveryGuard {
    private static final String ANY_CALLER = "**";

    /**
     * The first of the annotated elements that has a security annotation decides. Empty if it permits all, or none has
     * one.
     */
    public static Optional<AccessRule> of(List<Annotations> places) {
        for (Annotations place : places) {
            // The strictest comes first, in case one element has several.
            Optional<Annotation> found = place.stream()
                    .filter(each ->
                            each instanceof DenyAll || each instanceof RolesAllowed || each instanceof PermitAll)
                    .min(Comparator.comparing((Annotation each) -> each instanceof PermitAll)
                            .thenComparing(each -> each instanceof RolesAllowed));
            if (found.isPresent()) {
                return found.filter(each -> !(each instanceof PermitAll))
                        .map(each -> new AccessRule(
                                Annotations.nameOf(each),
                                each instanceof RolesAllowed allowed
                                        ? Set.copyOf(List.of(allowed.value()))
                                        : Set.of()));
            }
        }
        return Optional.empty();
    }

    static Optional<AccessRule> of(HandlerMethod handler, HandlerBean owner) {
        HandlerDeclaration declaration = handler.declaration();
        Class<?> implementing = handler.implementation().getDeclaringClass();
        List<Annotations> places = new ArrayList<>(List.of(owner.annotationsOf(handler.implementation())));
        declaration.methods().stream().skip(1).forEach(method -> places.add(Annotations.on(method)));
        owner.producer().ifPresent(producer -> places.add(Annotations.on(producer)));
        if (implementing != owner.javaClass()) {
            places.add(Annotations.on(implementing));
        }
        places.add(owner.annotations());
        HandlerDeclaration.supertypes(owner.javaClass()).stream()
                .skip(1)
                .filter(declaration::isMemberOf)
                .forEach(type -> places.add(Annotations.on(type)));
        return of(places);
    }

    @Override
    public boolean allows(InboundMessage message) {
        return message.get(Caller.KEY)
                .filter(caller -> roles.contains(ANY_CALLER) || !Collections.disjoint(roles, caller.roles()))
                .isPresent();
    }
}
