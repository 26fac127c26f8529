package dev.waybill.internal.cdi;

import java.lang.annotation.Annotation;
import java.util.Set;

/** The names of standard annotations whose APIs a runtime may lack. */
final class StandardNames {
    static final String TRANSACTIONAL = "jakarta.transaction.Transactional";
    static final String TRANSACTION_ATTRIBUTE = "jakarta.ejb.TransactionAttribute";
    static final String TRANSACTION_MANAGEMENT = "jakarta.ejb.TransactionManagement";
    static final String EJB_ASYNCHRONOUS = "jakarta.ejb.Asynchronous";
    static final String FAULT_TOLERANCE = "org.eclipse.microprofile.faulttolerance";

    private static final String MANAGED_ASYNCHRONOUS = "jakarta.enterprise.concurrent.Asynchronous";
    private static final Set<String> ASYNCHRONOUS = Set.of(
            EJB_ASYNCHRONOUS,
            MANAGED_ASYNCHRONOUS,
            FAULT_TOLERANCE + ".Asynchronous",
            "io.smallrye.faulttolerance.api.AsynchronousNonBlocking");

    private static final Set<String> FOR_SESSION_BEANS = Set.of(
            TRANSACTION_ATTRIBUTE,
            TRANSACTION_MANAGEMENT,
            EJB_ASYNCHRONOUS,
            "jakarta.ejb.Lock",
            "jakarta.ejb.AccessTimeout",
            "jakarta.annotation.security.RunAs");

    private StandardNames() {}

    static boolean isAsynchronous(Annotation annotation) {
        return ASYNCHRONOUS.contains(annotation.annotationType().getName());
    }

    static boolean isOnManagedExecutor(Annotation annotation) {
        return annotation.annotationType().getName().equals(MANAGED_ASYNCHRONOUS);
    }

    static boolean isFaultTolerance(Annotation annotation) {
        return annotation.annotationType().getPackageName().equals(FAULT_TOLERANCE);
    }

    static boolean isForSessionBeans(Annotation annotation) {
        return FOR_SESSION_BEANS.contains(annotation.annotationType().getName());
    }
}
