package dev.waybill.internal.cdi;

import dev.waybill.internal.dispatch.RollbackCheck;
import jakarta.annotation.Priority;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.io.Serializable;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.jspecify.annotations.Nullable;

/**
 * Shows {@link RollbackCheck} the transaction that the container begins and ends around a handler. It runs just inside
 * the interceptor of {@code @Transactional}, whose priority JTA fixes; an EJB's transaction encloses all interceptors.
 */
@RollbackInterceptor.Binding
@Priority(Interceptor.Priority.PLATFORM_BEFORE + 201)
class RollbackInterceptor implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Only the extension applies it. */
    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE, ElementType.METHOD})
    @interface Binding {}

    static final class BindingLiteral extends AnnotationLiteral<Binding> implements Binding {
        private static final long serialVersionUID = 1L;
    }

    private static final class InterceptorLiteral extends AnnotationLiteral<Interceptor> implements Interceptor {
        private static final long serialVersionUID = 1L;
    }

    /** With {@code @Interceptor} on the class, a container that scans this jar would find it a second time. */
    static void register(BeforeBeanDiscovery event) {
        event.addAnnotatedType(RollbackInterceptor.class, "waybill-rollback").add(new InterceptorLiteral());
    }

    @AroundInvoke
    @Nullable
    Object around(InvocationContext call) throws Exception {
        Object result = call.proceed();
        RollbackCheck.handlerReturns();
        return result;
    }
}
