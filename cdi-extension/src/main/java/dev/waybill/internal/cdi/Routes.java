package dev.waybill.internal.cdi;

import dev.waybill.CallerGuard;
import dev.waybill.DeliveryGuard;
import dev.waybill.DeliveryMiddleware;
import dev.waybill.internal.client.ClientRoute;
import dev.waybill.internal.codec.Codecs;
import dev.waybill.internal.contract.ClientMethod;
import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.dispatch.DeliveryScope;
import dev.waybill.internal.dispatch.Route;
import dev.waybill.internal.report.Problems;
import dev.waybill.spi.Failures;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.Bean;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Wires handlers and client methods to their beans and codecs. */
final class Routes {
    private final Beans application;
    private final Codecs codecs;
    private final Problems problems;
    private final boolean propagatesHeaders;
    private final Set<Class<?>> checkedClasses = new HashSet<>();

    Routes(Beans application, Codecs codecs, boolean propagatesHeaders, Problems problems) {
        this.application = application;
        this.codecs = codecs;
        this.propagatesHeaders = propagatesHeaders;
        this.problems = problems;
    }

    Route of(HandlerMethod handler, HandlerBean owner, boolean inbox) {
        Operation operation = handler.operation();
        Consumer<String> report = problem -> problems.add(operation.name(), problem);
        String content = operation.contract().content();
        Beans beans = application.seenFrom(owner.bean().getBeanClass());
        Set<Bean<?>> middleware = chain(beans, DeliveryMiddleware.class, handler.middleware(), report);
        // Only the application's own middleware can begin a transaction, activate a scope or log a caller in.
        boolean wrapped = middleware.stream().anyMatch(bean -> !Beans.isWaybills(bean));
        Class<?> implementing = handler.implementation().getDeclaringClass();
        if (checkedClasses.add(implementing)) {
            Interception.checkVisible(implementing, problems);
        }
        new HandlerAnnotationCheck(handler, owner, beans.manager(), problems).run(inbox, wrapped, propagatesHeaders);
        return new Route(
                handler,
                handler.operation().name(),
                new BeanInvoker(handler, owner, beans, report),
                wrapped || TransactionalHandlers.isBound(owner, handler.implementation()),
                references(beans, DeliveryMiddleware.class, middleware, report),
                guards(beans, handler, owner, wrapped, report),
                codecs.codec(content, handler.payload(), true, report),
                codecs.codec(content, operation.result().value(), false, report));
    }

    ClientRoute of(ClientMethod method) {
        Operation operation = method.operation();
        Consumer<String> report = problem -> problems.add(operation.name(), problem);
        String content = operation.contract().content();
        return new ClientRoute(
                method,
                codecs.codec(content, method.payload(), false, report),
                codecs.codec(content, operation.result().value(), true, report));
    }

    private static List<Function<DeliveryScope, DeliveryGuard>> guards(
            Beans beans, HandlerMethod handler, HandlerBean owner, boolean middleware, Consumer<String> report) {
        Set<Bean<?>> named = chain(beans, DeliveryGuard.class, handler.guards(), report);
        List<Function<DeliveryScope, DeliveryGuard>> guards =
                new ArrayList<>(references(beans, DeliveryGuard.class, named, report));
        AccessRule.of(handler, owner).ifPresent(rule -> {
            if (owner.session()) {
                // The container enforces these roles, and only middleware can log a caller in.
                if (!middleware) {
                    report.accept(
                            "has " + rule.annotation() + " on a session bean, whose container knows no caller of a"
                                    + " message; move the handler to a CDI bean with a CallerGuard, or mark it @PermitAll");
                }
            } else if (named.stream().anyMatch(guard -> guard.getTypes().contains(CallerGuard.class))) {
                guards.add(scope -> rule);
            } else {
                report.accept("has " + rule.annotation() + ", and no guard supplies its callers; name a CallerGuard in"
                        + " @Guard, or mark the handler @PermitAll");
            }
        });
        return List.copyOf(guards);
    }

    /** Global beans, then named ones; a bean that is both runs once. */
    private static Set<Bean<?>> chain(
            Beans beans, Class<?> kind, List<? extends Class<?>> named, Consumer<String> report) {
        Set<Bean<?>> chain = new LinkedHashSet<>(beans.withPriority(kind));
        for (Class<?> type : named) {
            try {
                Bean<?> bean = beans.manager().resolve(beans.manager().getBeans(type, Any.Literal.INSTANCE));
                if (bean == null) {
                    report.accept("names " + type.getName() + ", which is no bean; give that class a scope");
                } else {
                    chain.add(bean);
                }
            } catch (RuntimeException e) {
                report.accept(unresolved(type, e));
            }
        }
        return chain;
    }

    private static <T> List<Function<DeliveryScope, T>> references(
            Beans beans, Class<T> kind, Set<Bean<?>> chain, Consumer<String> report) {
        try {
            return chain.stream()
                    .map(bean -> beans.reference(bean, kind).<T>andThen(kind::cast))
                    .toList();
        } catch (RuntimeException e) {
            report.accept(unresolved(kind, e));
            return List.of();
        }
    }

    private static String unresolved(Class<?> type, RuntimeException failure) {
        return "has a " + type.getSimpleName() + " that cannot be resolved (" + Failures.summary(failure)
                + "); see that exactly one proxyable bean matches";
    }
}
