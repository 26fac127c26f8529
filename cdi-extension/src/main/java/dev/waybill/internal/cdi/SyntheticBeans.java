package dev.waybill.internal.cdi;

import dev.waybill.internal.contract.Types;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import java.lang.annotation.Annotation;
import java.lang.reflect.Type;
import java.util.function.Supplier;

/** Adds beans that no class declares. */
public final class SyntheticBeans {
    private SyntheticBeans() {}

    /** {@code owner} is the extension, whose archive the bean belongs to. */
    public static void add(
            AfterBeanDiscovery event,
            Class<?> owner,
            Type type,
            Annotation qualifier,
            Class<? extends Annotation> scope,
            Supplier<Object> instance) {
        event.addBean()
                .id("waybill:" + type.getTypeName() + ":" + qualifier)
                // OpenWebBeans makes a scope's proxy from the bean class, not from the types.
                .beanClass(scope == Dependent.class ? owner : Types.raw(type))
                .types(type, Object.class)
                .qualifiers(qualifier, Any.Literal.INSTANCE)
                .scope(scope)
                .createWith(context -> instance.get());
    }
}
