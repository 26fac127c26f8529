package dev.waybill.testkit.internal;

import com.arjuna.ats.arjuna.common.ObjectStoreEnvironmentBean;
import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.internal.arjuna.objectstore.VolatileStore;
import com.arjuna.ats.jta.cdi.TransactionExtension;
import com.arjuna.common.internal.util.propertyservice.BeanPopulator;
import dev.waybill.internal.config.Libraries;
import dev.waybill.testkit.WaybillTest;
import org.jboss.weld.environment.se.Weld;
import org.jboss.weld.junit5.WeldInitiator;
import org.jboss.weld.junit5.WeldJunitEnricher;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** Gives the container of a {@link WaybillTest} JTA and, where the test has JPA, persistence contexts. */
public final class ServerServices implements WeldJunitEnricher {
    @Override
    public void enrich(Object test, ExtensionContext context, Weld weld, WeldInitiator.Builder initiator) {
        if (context.getRequiredTestInstances().getAllInstances().stream()
                .noneMatch(instance -> AnnotationSupport.isAnnotated(instance.getClass(), WaybillTest.class))) {
            return;
        }
        keepNothing();
        weld.addExtension(new TransactionExtension())
                .addExtension(new JtaResources())
                .addServices(new NarayanaServices());
        if (Libraries.has("jakarta.persistence.EntityManager")) {
            PersistenceContexts contexts = new PersistenceContexts();
            weld.addExtension(contexts);
            initiator.setPersistenceContextFactory(contexts::entityManager).setPersistenceUnitFactory(contexts::unit);
        }
    }

    /** By default Narayana writes a log into the working directory, and listens on a port for recovery. */
    private static void keepNothing() {
        arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
        arjPropertyManager.getObjectStoreEnvironmentBean().setObjectStoreType(VolatileStore.class.getName());
        BeanPopulator.getNamedInstance(ObjectStoreEnvironmentBean.class, "communicationStore")
                .setObjectStoreType(VolatileStore.class.getName());
    }
}
