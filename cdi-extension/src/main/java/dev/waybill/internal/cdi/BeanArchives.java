package dev.waybill.internal.cdi;

import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.InjectionTargetFactory;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.reflect.Constructor;
import java.lang.reflect.InaccessibleObjectException;

/**
 * A beans.xml enables interceptors and decorators for its own archive. Weld has a manager for each archive, which CDI has no
 * way to ask for. OpenWebBeans has one for all.
 */
final class BeanArchives {
    private static final Logger LOG = System.getLogger(BeanArchives.class.getName());
    private static final String WELD = "org.jboss.weld.";

    private BeanArchives() {}

    static BeanManager managerOf(Class<?> type, BeanManager any) {
        if (isWeld(any)) {
            try {
                Object weld = any.getClass().getMethod("unwrap").invoke(any);
                return (BeanManager) load("BeanManagerLookupService", any)
                        .getMethod("lookupBeanManager", Class.class, weld.getClass())
                        .invoke(null, type, weld);
            } catch (ReflectiveOperationException e) {
                unknownWeld(type);
            }
        }
        return any;
    }

    /** For a generated class, which Weld would place in an archive of its own. */
    @SuppressWarnings("unchecked") // The factory is made for this type.
    static <T> InjectionTargetFactory<T> factoryIn(BeanManager archive, AnnotatedType<T> type) {
        if (isWeld(archive)) {
            try {
                Constructor<?> factory = load("InjectionTargetFactoryImpl", archive)
                        .getDeclaredConstructor(AnnotatedType.class, archive.getClass());
                factory.setAccessible(true);
                return (InjectionTargetFactory<T>) factory.newInstance(type, archive);
            } catch (ReflectiveOperationException | InaccessibleObjectException e) {
                unknownWeld(type.getJavaClass());
            }
        }
        return archive.getInjectionTargetFactory(type);
    }

    private static boolean isWeld(BeanManager manager) {
        return manager.getClass().getName().startsWith(WELD);
    }

    private static Class<?> load(String name, BeanManager manager) throws ClassNotFoundException {
        return Class.forName(WELD + "manager." + name, true, manager.getClass().getClassLoader());
    }

    private static void unknownWeld(Class<?> client) {
        LOG.log(
                Level.WARNING,
                "On this Weld, only interceptors and decorators with @Priority apply to " + client.getName());
    }
}
