package dev.waybill.internal.cdi;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.internal.client.EventIds;
import dev.waybill.internal.threads.PropagatedHeaders;
import dev.waybill.spi.Failures;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.InterceptionType;
import jakarta.enterprise.inject.spi.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs the interceptors of one client instance. They see the interface's own methods, as on a MicroProfile Rest Client. */
final class InterceptedClient implements InvocationHandler {
    // Before Interceptors 2.2, this is where interceptors find their bindings, that of @Transactional among them.
    private static final String BINDINGS = "org.jboss.weld.interceptor.bindings";
    private static final Chain NONE = new Chain(Set.of(), List.of());

    private final Object target;
    private final Map<Method, Chain> chains;
    private final CreationalContext<?> context;
    private final Map<Interceptor<?>, Step> steps = new HashMap<>();

    /** One method's interceptors, outermost first. */
    record Chain(Set<Annotation> bindings, List<Interceptor<?>> interceptors) {}

    /** An interceptor with its instance. */
    private interface Step {
        @Nullable
        Object around(InvocationContext call) throws Exception;
    }

    private InterceptedClient(
            Object target, Map<Method, Chain> chains, CreationalContext<?> context, BeanManager manager) {
        this.target = target;
        this.chains = chains;
        this.context = context;
        chains.values().stream()
                .flatMap(chain -> chain.interceptors().stream())
                .distinct()
                .forEach(interceptor -> steps.put(interceptor, step(interceptor, context, manager)));
    }

    static <T> T create(
            Class<T> client, T target, Map<Method, Chain> chains, CreationalContext<?> context, BeanManager manager) {
        InterceptedClient handler = new InterceptedClient(target, chains, context, manager);
        return client.cast(Proxy.newProxyInstance(client.getClassLoader(), new Class<?>[] {client}, handler));
    }

    /** Destroys the interceptors and decorators of a client, if it has any. */
    static void destroy(Object client) {
        if (Proxy.getInvocationHandler(client) instanceof InterceptedClient intercepted) {
            intercepted.context.release();
        }
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A client equals itself alone.
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Exception {
        if (method.getDeclaringClass() == Object.class && method.getName().equals("equals")) {
            return proxy == requireNonNull(arguments)[0];
        }
        Chain chain = chains.getOrDefault(method, NONE);
        Map<String, Object> data = Collections.synchronizedMap(new ContextData(chain.bindings()));
        Call call = new Call(method, chain, new EventIds(), PropagatedHeaders.current(), data);
        return new Invocation(call, 0, requireNonNullElse(arguments, new Object[0])).proceed();
    }

    @SuppressWarnings("unchecked") // The container makes an interceptor's own type.
    private static <I> Step step(Interceptor<I> interceptor, CreationalContext<?> context, BeanManager manager) {
        I instance = (I) manager.getReference(interceptor, interceptor.getBeanClass(), context);
        return call -> interceptor.intercept(InterceptionType.AROUND_INVOKE, instance, call);
    }

    /** Weld would overwrite the bindings, since it knows only those of its own calls. */
    private static final class ContextData extends HashMap<String, Object> {
        private static final long serialVersionUID = 1L;

        ContextData(Set<Annotation> bindings) {
            super.put(BINDINGS, bindings);
        }

        @Override
        public @Nullable Object put(String key, Object value) {
            return BINDINGS.equals(key) ? get(key) : super.put(key, value);
        }
    }

    /** What all interceptors of one call share, on whichever thread they go on. */
    private record Call(
            Method method, Chain chain, EventIds ids, Map<String, String> headers, Map<String, Object> data) {}

    /** The rest of a chain. Each interceptor has its own, so that it can proceed several times. */
    private final class Invocation implements InvocationContext {
        private final Call call;
        private final int next;
        private volatile Object[] arguments;

        Invocation(Call call, int next, Object[] arguments) {
            this.call = call;
            this.next = next;
            this.arguments = arguments;
        }

        @Override
        public @Nullable Object proceed() throws Exception {
            List<Interceptor<?>> chain = call.chain().interceptors();
            if (next < chain.size()) {
                return requireNonNull(steps.get(chain.get(next))).around(new Invocation(call, next + 1, arguments));
            }
            // The interface need not be public.
            call.method().trySetAccessible();
            try (PropagatedHeaders.Restorer restorer = PropagatedHeaders.use(call.headers())) {
                return call.ids().attempt(() -> call.method().invoke(target, arguments));
            } catch (InvocationTargetException e) {
                throw Failures.unwrap(e);
            }
        }

        /** Overrides a method of Interceptors 2.2. */
        @SuppressWarnings({"UnusedMethod", "EffectivelyPrivate"})
        public Set<Annotation> getInterceptorBindings() {
            return call.chain().bindings();
        }

        @Override
        public Object getTarget() {
            return target;
        }

        @Override
        public Method getMethod() {
            return call.method();
        }

        @Override
        public Object[] getParameters() {
            return arguments;
        }

        @Override
        public void setParameters(Object[] replaced) {
            if (replaced.length != arguments.length) {
                throw new IllegalArgumentException(call.method() + " does not take " + replaced.length + " arguments");
            }
            arguments = replaced;
        }

        @Override
        public Map<String, Object> getContextData() {
            return call.data();
        }

        @Override
        public @Nullable Object getTimer() {
            return null;
        }

        @Override
        public @Nullable Constructor<?> getConstructor() {
            return null;
        }
    }
}
