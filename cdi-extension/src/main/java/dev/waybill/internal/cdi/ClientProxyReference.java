package dev.waybill.internal.cdi;

import dev.waybill.internal.contract.Types;
import dev.waybill.internal.dispatch.DeliveryScope;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A normal-scoped bean's client proxy. A container takes milliseconds to generate one, so that waits for the first
 * delivery, unless the type is one that the container may refuse.
 */
final class ClientProxyReference implements Function<DeliveryScope, Object> {
    private final BeanManager manager;
    private final Bean<?> bean;
    private final Type type;
    private volatile @Nullable Object proxy;

    ClientProxyReference(BeanManager manager, Bean<?> bean, Type type) {
        this.manager = manager;
        this.bean = bean;
        this.type = type;
        if (mayBeUnproxyable(Types.raw(type))) {
            proxy = resolve();
        }
    }

    @Override
    public Object apply(DeliveryScope scope) {
        Object known = proxy;
        if (known == null) {
            known = resolve();
            proxy = known;
        }
        return known;
    }

    private Object resolve() {
        return manager.getReference(bean, type, manager.createCreationalContext(bean));
    }

    /** The cases that the CDI specification lists under "Unproxyable bean types", and interfaces, whose class is unknown. */
    static boolean mayBeUnproxyable(Class<?> type) {
        return Modifier.isFinal(type.getModifiers())
                || type.isSealed()
                || Arrays.stream(type.getDeclaredConstructors())
                        .noneMatch(made -> made.getParameterCount() == 0 && !Modifier.isPrivate(made.getModifiers()))
                || Stream.<Class<?>>iterate(type, each -> each != Object.class, Class::getSuperclass)
                        .flatMap(each -> Arrays.stream(each.getDeclaredMethods()))
                        .anyMatch(method -> Modifier.isFinal(method.getModifiers()));
    }
}
