package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.support.Script;
import dev.waybill.support.Shop;
import dev.waybill.support.Shop.Order;
import dev.waybill.support.Shop.Run;
import dev.waybill.support.TestApp;
import jakarta.annotation.Priority;
import jakarta.decorator.Decorator;
import jakarta.decorator.Delegate;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Intercepted;
import jakarta.enterprise.inject.Stereotype;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import jakarta.transaction.Transactional;
import jakarta.transaction.UserTransaction;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ClientInterceptionTest {
    @AutoClose
    final TestApp app = new TestApp();

    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    @interface Twice {}

    @InterceptorBinding
    @Retention(RetentionPolicy.RUNTIME)
    @interface Noted {}

    @Noted
    @Stereotype
    @Retention(RetentionPolicy.RUNTIME)
    @interface Watched {}

    /** Tries again, as after a confirm that was lost. */
    @Twice
    @Interceptor
    @Priority(2)
    static class Repeater {
        @AroundInvoke
        Object around(InvocationContext call) throws Exception {
            call.proceed();
            return call.proceed();
        }
    }

    @Noted
    @Interceptor
    @Priority(1)
    static class Noter {
        @Inject
        Script script;

        @Inject
        @Intercepted
        Bean<?> bean;

        @AroundInvoke
        Object around(InvocationContext call) throws Exception {
            script.note(
                    bean.getBeanClass().getSimpleName() + "." + call.getMethod().getName());
            return call.proceed();
        }
    }

    interface Lookups {
        @MessagePattern(Shop.GET)
        Order get(Order order);
    }

    @Watched
    @MessageClient
    interface Calls extends Lookups {
        @Twice
        @EventPattern(Shop.CREATED)
        void created(Order order);

        @Twice
        default void createSame(Order order) {
            created(order);
            created(order);
        }
    }

    @MessageClient
    interface Decorated {
        @Noted
        @MessagePattern(Shop.GET)
        Order get(Order order);

        @EventPattern(Shop.CREATED)
        void created(Order order, @Header("n") long n);
    }

    @Decorator
    @Priority(1)
    public abstract static class Doubling implements Decorated {
        @Inject
        @Delegate
        Decorated delegate;

        @Inject
        Script script;

        @Override
        public Order get(Order order) {
            script.note("decorator");
            return delegate.get(new Order(2 * order.id()));
        }
    }

    @MessageClient
    @Transactional(Transactional.TxType.REQUIRES_NEW)
    interface Apart {
        @EventPattern(Shop.CREATED)
        void created(Order order);
    }

    private <T> T start(Class<T> client, Class<?>... more) {
        app.script.step = message -> app.script.note(List.of(message.id()));
        Stream<Class<?>> beans = Stream.of(client, Shop.Handlers.class, Repeater.class, Noter.class);
        return app.start(Stream.concat(beans, Stream.of(more)).toArray(Class<?>[]::new))
                .get(client);
    }

    @Test
    void theBindingsOfATypeApplyToInheritedMethodsToo() {
        Calls calls = start(Calls.class);

        assertThat(calls.get(new Order(3))).isEqualTo(new Order(3));
        assertThat(app.script.seen(String.class)).containsExactly("Calls.get");
        assertThat(Set.of(calls)).contains(calls);
        assertThatThrownBy(() -> calls.get(new Order(-1))).isInstanceOf(InvalidMessageException.class);
    }

    @Test
    void anEventThatIsTriedAgainKeepsItsId() {
        Calls calls = start(Calls.class);

        calls.created(new Order(1));
        calls.created(new Order(1));

        List<?> ids = app.script.awaitSeen(List.class, 4);
        assertThat(ids).isEqualTo(List.of(ids.get(0), ids.get(0), ids.get(2), ids.get(2)));
        assertThat(ids.get(0)).isNotEqualTo(ids.get(2));
        assertThat(app.script.seen(String.class)).containsExactly("Calls.created", "Calls.created");
    }

    @Test
    void equalEventsOfOneAttemptHaveIdsOfTheirOwn() {
        start(Calls.class).createSame(new Order(1));

        List<?> ids = app.script.awaitSeen(List.class, 4);
        assertThat(ids).isEqualTo(List.of(ids.get(0), ids.get(1), ids.get(0), ids.get(1)));
        assertThat(ids.get(0)).isNotEqualTo(ids.get(1));
    }

    @Test
    void aDecoratorRunsInsideTheInterceptors() {
        Decorated client = start(Decorated.class, Doubling.class);

        assertThat(client.get(new Order(3))).isEqualTo(new Order(6));
        client.created(new Order(1), 5);

        assertThat(app.script.seen(String.class)).containsExactly("Decorated.get", "decorator");
        assertThat(app.script.awaitSeen(Run.class, 2)).extracting(Run::id).containsExactly(6L, 1L);
    }

    @Test
    void aTransactionAttributeTakesAnEventOutOfItsCallersTransaction() throws Exception {
        app.withJta();
        Apart client = start(Apart.class);
        UserTransaction transaction = com.arjuna.ats.jta.UserTransaction.userTransaction();

        transaction.begin();
        client.created(new Order(1));
        transaction.rollback();

        assertThat(app.script.awaitSeen(Run.class, 1)).containsExactly(new Run(1, 1));
    }

    @Named("shared")
    @ApplicationScoped
    @MessageClient
    interface Shared extends Lookups {}

    @Test
    void aClientsScopeAndQualifiersCount() {
        Shared client = start(Shared.class);
        BeanManager beans = app.get(BeanManager.class);

        assertThat(beans.resolve(beans.getBeans("shared")).getScope()).isEqualTo(ApplicationScoped.class);
        assertThat(client.get(new Order(2))).isEqualTo(new Order(2));
    }
}
