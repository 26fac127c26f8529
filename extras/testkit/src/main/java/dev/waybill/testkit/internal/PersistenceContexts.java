package dev.waybill.testkit.internal;

import static java.util.Objects.requireNonNull;

import dev.waybill.spi.Failures;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.InjectionPoint;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.EntityTransaction;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.PersistenceUnit;
import jakarta.persistence.TransactionRequiredException;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import jakarta.transaction.TransactionSynchronizationRegistry;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Fills {@code @PersistenceContext} from the test's own factory, with a local transaction that follows the JTA one. */
public final class PersistenceContexts implements Extension {
    private static final Set<String> WRITES = Set.of("persist", "merge", "remove", "refresh", "flush", "lock");

    private final Map<Bean<?>, EntityManagerFactory> units = new ConcurrentHashMap<>();
    private volatile @Nullable Instance<Object> beans;

    void open(@Observes AfterDeploymentValidation event, BeanManager manager) {
        beans = manager.createInstance();
    }

    Object entityManager(InjectionPoint point) {
        String unit =
                point.getAnnotated().getAnnotation(PersistenceContext.class).unitName();
        return forwarding(EntityManager.class, method -> current(unit, method));
    }

    Object unit(InjectionPoint point) {
        String unit = point.getAnnotated().getAnnotation(PersistenceUnit.class).unitName();
        return forwarding(EntityManagerFactory.class, method -> factory(unit));
    }

    private EntityManager current(String unit, Method called) {
        EntityManagerFactory factory = factory(unit);
        TransactionSynchronizationRegistry transaction = requireNonNull(beans)
                .select(TransactionSynchronizationRegistry.class)
                .get();
        if (transaction.getTransactionKey() == null) {
            if (WRITES.contains(called.getName())) {
                throw new TransactionRequiredException(called.getName() + " needs a transaction; add @Transactional");
            }
            // A query outlives the call that made it. Outside a transaction, it holds no connection.
            return factory.createEntityManager();
        }
        if (transaction.getResource(factory) instanceof EntityManager joined) {
            return joined;
        }
        EntityManager manager = factory.createEntityManager();
        transaction.registerInterposedSynchronization(new LocalTransaction(manager));
        transaction.putResource(factory, manager);
        manager.getTransaction().begin();
        return manager;
    }

    private EntityManagerFactory factory(String unit) {
        Instance<EntityManagerFactory> named =
                requireNonNull(beans).select(EntityManagerFactory.class, NamedLiteral.of(unit));
        Instance<EntityManagerFactory> found =
                named.isResolvable() ? named : requireNonNull(beans).select(EntityManagerFactory.class);
        if (!found.isResolvable()) {
            throw new IllegalStateException("A test has no persistence unit of the server's; give it one @Produces"
                    + " EntityManagerFactory, or one for each unit, @Named like it");
        }
        // One for each producer, whether a bean names its unit or not.
        return units.computeIfAbsent(found.getHandle().getBean(), producer -> found.get());
    }

    private static Object forwarding(Class<?> type, Function<Method, Object> target) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            try {
                return method.invoke(
                        method.getDeclaringClass() == Object.class ? target : target.apply(method), arguments);
            } catch (InvocationTargetException e) {
                throw Failures.unwrap(e);
            }
        });
    }

    private record LocalTransaction(EntityManager manager) implements Synchronization {
        @Override
        public void beforeCompletion() {
            if (manager.getTransaction().getRollbackOnly()) {
                throw new IllegalStateException("JPA has marked the transaction for rollback");
            }
            manager.flush();
        }

        @Override
        public void afterCompletion(int status) {
            try (manager) {
                EntityTransaction local = manager.getTransaction();
                if (status == Status.STATUS_COMMITTED) {
                    local.commit();
                } else {
                    local.rollback();
                }
            }
        }
    }
}
