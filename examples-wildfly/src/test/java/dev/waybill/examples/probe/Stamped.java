package dev.waybill.examples.probe;

import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import jakarta.decorator.Decorator;
import jakarta.decorator.Delegate;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.Transactional;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Calls a client whose interceptor and decorator a beans.xml enables. */
@Named
@ApplicationScoped
public class Stamped implements Scenario {
    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    public @interface Stamp {}

    @Stamp
    @Interceptor
    public static class Stamper {
        @AroundInvoke
        Object around(InvocationContext call) throws Exception {
            return call.proceed() + " intercepted";
        }
    }

    @Decorator
    public static class Wrapper implements Calls {
        @Inject
        @Delegate
        Calls delegate;

        @Override
        public String ask() {
            return delegate.ask() + " decorated";
        }
    }

    @Stamp
    @Transactional
    @MessageClient
    public interface Calls {
        @MessagePattern("stamped")
        String ask();
    }

    @Inject
    Calls client;

    @Override
    public Object run(String unused) {
        return client.ask();
    }

    @MessagePattern("stamped")
    String answer() {
        return "answered";
    }
}
