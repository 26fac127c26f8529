package dev.waybill.internal.client;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells a client's pattern methods from its default and Object methods. */
final class ClientProxy implements InvocationHandler {
    private static final Object[] NO_ARGUMENTS = {};

    private final Class<?> type;
    private final Supplier<Clients> clients;
    private final Map<Method, MethodHandle> defaults = new ConcurrentHashMap<>();

    ClientProxy(Class<?> type, Supplier<Clients> clients) {
        this.type = type;
        this.clients = clients;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A client equals itself alone.
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
        Object[] arguments = given == null ? NO_ARGUMENTS : given;
        if (method.isDefault()) {
            return defaults.computeIfAbsent(method, ClientProxy::body)
                    .bindTo(proxy)
                    .invokeWithArguments(arguments);
        }
        if (method.getDeclaringClass() != Object.class) {
            return clients.get().of(type, method).invoke(arguments);
        }
        return switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> System.identityHashCode(proxy);
            default -> "@MessageClient " + type.getName();
        };
    }

    /** InvocationHandler.invokeDefault would refuse an interface that is not public. */
    private static MethodHandle body(Method method) {
        try {
            Class<?> declaring = method.getDeclaringClass();
            return MethodHandles.privateLookupIn(declaring, MethodHandles.lookup())
                    .unreflectSpecial(method, declaring)
                    .asFixedArity();
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("Open the package of " + method + " to Waybill", e);
        }
    }
}
