package dev.waybill.internal.cdi;

import dev.waybill.internal.contract.HandlerMethod;
import dev.waybill.internal.contract.Types;
import dev.waybill.internal.dispatch.DeliveryScope;
import dev.waybill.internal.dispatch.Route;
import dev.waybill.spi.Failures;
import jakarta.enterprise.inject.spi.AnnotatedParameter;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Calls a handler on its contextual reference, so that interceptors apply. */
final class BeanInvoker implements Route.Invoker {
    private record Argument(int index, Function<DeliveryScope, Object> value) {}

    private final Method method;
    private final Function<DeliveryScope, Object> target;
    private final List<Argument> beanArguments = new ArrayList<>();

    BeanInvoker(HandlerMethod handler, HandlerBean owner, Beans beans, Consumer<String> problems) {
        Method declared = handler.implementation();
        Method callable = declared;
        if (owner.bean().getTypes().stream()
                .map(Types::raw)
                .noneMatch(handler.operation().owner()::equals)) {
            // An EJB with business interfaces, or a @Typed bean, can be called only through those.
            callable = viewOf(owner.bean(), declared).orElse(handler.operation().method());
        }
        if (owner.session() && !Modifier.isPublic(declared.getModifiers())) {
            problems.accept("is on an EJB, which exposes only public methods; make it public");
        }
        method = callable;
        method.setAccessible(true);
        target = resolve(() -> beans.reference(owner.bean(), beanType(owner.bean(), method)), "its bean", problems);
        for (int index : handler.beanParameters()) {
            String what = "parameter " + (index + 1) + " ("
                    + handler.operation().parameterType(index).getTypeName() + ")";
            Supplier<Function<DeliveryScope, Object>> reference = () -> beans.reference(HandlerParameter.of(
                    owner.bean(),
                    parameter(owner, handler.operation().method(), index, beans.manager()),
                    handler.operation().parameterType(index),
                    beans.manager()));
            beanArguments.add(new Argument(index, resolve(reference, what, problems)));
        }
    }

    @Override
    public @Nullable Object invoke(@Nullable Object[] arguments, DeliveryScope scope) throws Exception {
        for (Argument argument : beanArguments) {
            arguments[argument.index()] = argument.value().apply(scope);
        }
        try {
            return method.invoke(target.apply(scope), arguments);
        } catch (InvocationTargetException e) {
            throw Failures.unwrap(e);
        }
    }

    private static Function<DeliveryScope, Object> resolve(
            Supplier<Function<DeliveryScope, Object>> reference, String what, Consumer<String> problems) {
        try {
            return reference.get();
        } catch (RuntimeException e) {
            problems.accept(what + " cannot be resolved (" + Failures.summary(e)
                    + "); see that exactly one proxyable bean matches, and mark headers with @Header");
            return scope -> {
                throw e;
            };
        }
    }

    private static Optional<Method> viewOf(Bean<?> bean, Method declared) {
        return bean.getTypes().stream()
                .flatMap(type -> Arrays.stream(Types.raw(type).getMethods()))
                .filter(method -> method.getName().equals(declared.getName())
                        && Arrays.equals(method.getParameterTypes(), declared.getParameterTypes()))
                .findFirst();
    }

    /** The most specific type of the bean that has the method. */
    private static Type beanType(Bean<?> bean, Method method) {
        return bean.getTypes().stream()
                .filter(type -> method.getDeclaringClass().isAssignableFrom(Types.raw(type)))
                .reduce((a, b) -> Types.raw(a).isAssignableFrom(Types.raw(b)) ? b : a)
                .orElseThrow(() ->
                        new IllegalStateException("no type of the bean has this method; list its class in @Typed"));
    }

    /** A class's annotated type leaves out the abstract methods of its interfaces. */
    private static AnnotatedParameter<?> parameter(HandlerBean owner, Method method, int index, BeanManager manager) {
        return HandlerBean.find(owner.type(), method)
                .or(() -> HandlerBean.find(manager.createAnnotatedType(method.getDeclaringClass()), method))
                .orElseThrow()
                .getParameters()
                .get(index);
    }
}
