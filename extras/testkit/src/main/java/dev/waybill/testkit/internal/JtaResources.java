package dev.waybill.testkit.internal;

import jakarta.annotation.Resource;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.literal.InjectLiteral;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.WithAnnotations;
import jakarta.transaction.TransactionManager;
import jakarta.transaction.TransactionSynchronizationRegistry;
import jakarta.transaction.UserTransaction;
import java.lang.reflect.Type;
import java.util.Set;

/** Injects JTA's objects into {@code @Resource} fields, which only a server would fill. */
public final class JtaResources implements Extension {
    private static final Set<Type> TYPES =
            Set.of(UserTransaction.class, TransactionSynchronizationRegistry.class, TransactionManager.class);

    <T> void inject(@Observes @WithAnnotations(Resource.class) ProcessAnnotatedType<T> event) {
        event.configureAnnotatedType()
                .filterFields(field -> field.isAnnotationPresent(Resource.class) && TYPES.contains(field.getBaseType()))
                .forEach(field -> field.remove(Resource.class::isInstance).add(InjectLiteral.INSTANCE));
    }
}
