package dev.waybill.internal.cdi;

import dev.waybill.DeliveryGuard;
import dev.waybill.DeliveryMiddleware;
import dev.waybill.internal.client.ClientRoute;
import dev.waybill.internal.codec.Codecs;
import dev.waybill.internal.contract.ClientMethod;
import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.contract.Operation;
import dev.waybill.internal.dispatch.Route;
import dev.waybill.internal.dispatch.Scope;
import dev.waybill.internal.report.Failures;
import dev.waybill.internal.report.Problems;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.Bean;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Wires handlers and client methods to their beans and codecs. */
final class Routes {
    private final Beans beans;
    private final Codecs codecs;
    private final Problems problems;
    private final List<Bean<?>> globalMiddleware;
    private final List<Bean<?>> globalGuards;

    Routes(Beans beans, Codecs codecs, Problems problems) {
        this.beans = beans;
        this.codecs = codecs;
        this.problems = problems;
        globalMiddleware = beans.all(DeliveryMiddleware.class).stream()
                .filter(Beans::hasPriority)
                .toList();
        globalGuards = beans.all(DeliveryGuard.class).stream()
                .filter(Beans::hasPriority)
                .toList();
    }

    Route of(HandlerMethod handler, Discovery.HandlerBean owner) {
        Operation operation = handler.operation();
        Consumer<String> report = problem -> problems.add(operation.name(), problem);
        String content = operation.contract().content();
        List<Function<Scope, DeliveryMiddleware>> middleware =
                chain(DeliveryMiddleware.class, globalMiddleware, handler.middleware(), report);
        return new Route(
                handler,
                new BeanInvoker(handler, owner, beans, report),
                !middleware.isEmpty() || TransactionalHandlers.isBound(owner.type(), operation.method()),
                middleware,
                chain(DeliveryGuard.class, globalGuards, handler.guards(), report),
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

    /** Global beans, then named ones; a bean that is both runs once. */
    private <T> List<Function<Scope, T>> chain(
            Class<T> kind, List<Bean<?>> global, List<Class<? extends T>> named, Consumer<String> report) {
        Set<Bean<?>> chain = new LinkedHashSet<>(global);
        List<Function<Scope, T>> references = new ArrayList<>();
        try {
            for (Class<? extends T> type : named) {
                Bean<?> bean = beans.manager().resolve(beans.manager().getBeans(type, Any.Literal.INSTANCE));
                if (bean == null) {
                    report.accept("names " + type.getName() + ", which is no bean; give that class a scope");
                } else {
                    chain.add(bean);
                }
            }
            chain.forEach(bean -> references.add(beans.reference(bean, kind).andThen(kind::cast)));
        } catch (RuntimeException e) {
            report.accept("has a " + kind.getSimpleName() + " that cannot be resolved (" + Failures.summary(e)
                    + "); see that exactly one proxyable bean matches");
        }
        return List.copyOf(references);
    }
}
