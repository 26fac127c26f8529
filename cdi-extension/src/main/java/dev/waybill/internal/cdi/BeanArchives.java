package dev.waybill.internal.cdi;

import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.InjectionTargetFactory;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.reflect.Constructor;
import java.lang.reflect.InaccessibleObjectException;

/**
 * A bean archive has its own interceptors and decorators, and in an EAR its own beans. Weld has a manager for each archive, which CDI has no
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

    private static void unknownWeld(Class<?> type) {
        LOG.log(
                Level.WARNING,
                "This Weld does not show the bean archive of " + type.getName()
                        + ", so Waybill sees for it only the beans, interceptors and decorators of the whole application");
    }
}
