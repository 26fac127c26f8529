package dev.waybill.internal.cdi;

import dev.waybill.internal.contract.Annotations;
import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.report.Problems;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Refuses the standard annotations that would be ignored on a handler, or would break a guarantee there. */
final class HandlerAnnotationCheck {
    private static final Set<String> WEB_SCOPES =
            Set.of("SessionScoped", "ConversationScoped", "ViewScoped", "FlowScoped");
    private static final Set<String> OUTSIDE_THE_CALLERS_TRANSACTION = Set.of("REQUIRES_NEW", "NOT_SUPPORTED", "NEVER");

    private final HandlerMethod handler;
    private final HandlerBean owner;
    private final Interception around;
    private final Problems problems;
    private final Consumer<String> report;

    HandlerAnnotationCheck(HandlerMethod handler, HandlerBean owner, BeanManager manager, Problems problems) {
        this.handler = handler;
        this.owner = owner;
        this.problems = problems;
        report = problem -> problems.add(handler.operation().name(), problem);
        around = new Interception(owner.annotationsOf(handler.implementation()), owner.annotations(), manager);
    }

    /** {@code middleware} is whether the handler has any, which may begin a transaction or activate a scope. */
    void run(boolean inbox, boolean middleware, boolean propagatesHeaders) {
        around.checkSupported(handler.operation().name(), problems);
        checkPlacement();
        checkTransaction(inbox, middleware);
        around.asynchronous()
                .ifPresent(annotation ->
                        checkAsynchronous(inbox, propagatesHeaders && !StandardNames.isOnManagedExecutor(annotation)));
        String scope = owner.bean().getScope().getSimpleName();
        if (WEB_SCOPES.contains(scope) && !middleware) {
            report.accept("is on a @" + scope + " bean, and a message has no such context; use @RequestScoped");
        }
    }

    private void checkPlacement() {
        if (!owner.session()) {
            around.annotations()
                    .filter(StandardNames::isForSessionBeans)
                    .forEach(annotation -> report.accept("has " + Annotations.nameOf(annotation)
                            + ", which only a session bean obeys; make it @Stateless, or remove that"));
        }
        Method declared = handler.operation().method();
        if (owner.producer().isPresent()) {
            around.bindings()
                    .forEach(
                            binding -> report.accept(
                                    "has " + Annotations.nameOf(binding)
                                            + ", but no interceptor applies to what a producer returns; give the class a scope instead"));
        } else if (!declared.equals(handler.implementation())) {
            Class<?> declaring = declared.getDeclaringClass();
            Annotations onInterface = declaring.isInterface() ? Annotations.on(declaring) : Annotations.of(List.of());
            new Interception(Annotations.on(declared), onInterface, around.manager())
                    .bindings().stream()
                            .filter(binding -> around.find(
                                            binding.annotationType().getName())
                                    .isEmpty())
                            .forEach(binding -> report.accept("has " + Annotations.nameOf(binding) + " in "
                                    + declaring.getSimpleName()
                                    + ", which an overriding method does not inherit; repeat it there"));
        }
    }

    private void checkTransaction(boolean inbox, boolean middleware) {
        String attribute = around.find(StandardNames.TRANSACTIONAL)
                .or(() -> around.find(StandardNames.TRANSACTION_ATTRIBUTE))
                .map(annotation -> Annotations.valueOf(annotation).toString())
                .orElse("REQUIRED");
        boolean beanManaged = around.find(StandardNames.TRANSACTION_MANAGEMENT)
                .filter(annotation -> Annotations.valueOf(annotation).toString().equals("BEAN"))
                .isPresent();
        if (inbox && (beanManaged || OUTSIDE_THE_CALLERS_TRANSACTION.contains(attribute))) {
            report.accept(
                    "has " + (beanManaged ? "bean-managed transactions" : "the transaction attribute " + attribute)
                            + ", so its writes would not commit with its inbox; use REQUIRED, or take the inbox off its queue");
        }
        if (attribute.equals("MANDATORY") && !inbox && !middleware) {
            report.accept("has the transaction attribute MANDATORY, and a message brings no transaction; use REQUIRED");
        }
        if (owner.session()
                && !handler.operation().request()
                && !TransactionalHandlers.isBound(owner, handler.implementation())) {
            report.accept("is on a session bean that only a descriptor declares, so its rollbacks would go unseen;"
                    + " remove the class's scope, or annotate it @Stateless or @Singleton");
        }
    }

    private void checkAsynchronous(boolean inbox, boolean dropsHeaders) {
        if (!handler.operation().result().staged()) {
            report.accept("is @Asynchronous, so its message would be settled before it has run; remove that,"
                    + " and raise the queue's concurrency");
        } else if (!handler.operation().request()
                && (inbox || around.find(StandardNames.TRANSACTIONAL).isPresent())) {
            report.accept("is @Asynchronous, so it would leave the transaction that its event is settled by;"
                    + " remove that, and raise the queue's concurrency");
        } else if (dropsHeaders) {
            report.accept("has an @Asynchronous that would drop the headers of waybill.propagate-headers; remove it, or"
                    + " use that of Jakarta Concurrency");
        }
    }
}
