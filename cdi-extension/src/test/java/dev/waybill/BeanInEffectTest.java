package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.support.Logs;
import dev.waybill.support.Script;
import dev.waybill.support.TestApp;
import jakarta.annotation.Priority;
import jakarta.decorator.Decorator;
import jakarta.decorator.Delegate;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.inject.Alternative;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Specializes;
import jakarta.enterprise.inject.Typed;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Which bean a pattern belongs to, by CDI's rules. */
class BeanInEffectTest {
    @AutoClose
    final TestApp app = new TestApp();

    @MessageClient
    interface Who {
        @MessagePattern("who")
        String ask();
    }

    @ApplicationScoped
    static class Parent {
        @MessagePattern("who")
        String who() {
            return "inherited by " + name();
        }

        String name() {
            return "parent";
        }
    }

    @Specializes
    @ApplicationScoped
    static class Inheriting extends Parent {
        @Override
        String name() {
            return "special";
        }
    }

    @Specializes
    @ApplicationScoped
    static class Overriding extends Parent {
        @Override
        String who() {
            return "override";
        }
    }

    @Specializes
    @ApplicationScoped
    static class Repeating extends Parent {
        @Override
        @MessagePattern("who")
        String who() {
            return "repeated";
        }
    }

    @Alternative
    @Priority(1)
    @ApplicationScoped
    static class AlternativeChild extends Parent {
        @Override
        String who() {
            return "alternative";
        }
    }

    @Alternative
    @ApplicationScoped
    static class NotEnabled extends Parent {
        @Override
        @MessagePattern("who")
        String who() {
            return "not enabled";
        }
    }

    @Alternative
    @Priority(2)
    @ApplicationScoped
    static class Unrelated {
        @MessagePattern("who")
        String answer() {
            return "higher priority";
        }
    }

    interface Api {
        @MessagePattern("who")
        String who();
    }

    @ApplicationScoped
    static class Implementing implements Api {
        @Override
        public String who() {
            return "implementation";
        }
    }

    @Typed(Api.class)
    @ApplicationScoped
    static class Narrowed implements Api {
        @Override
        public String who() {
            return "typed";
        }
    }

    @Decorator
    @Priority(1)
    static class Shouting implements Api {
        @Inject
        @Delegate
        Api delegate;

        @Override
        public String who() {
            return delegate.who() + "!";
        }
    }

    abstract static class Template<T> {
        @MessagePattern("who")
        abstract T who(@Default Script script, @Header("absent") Optional<String> header);
    }

    @Dependent
    static class Concrete extends Template<String> {
        @Override
        String who(Script script, Optional<String> header) {
            return "concrete " + script.journal() + header;
        }
    }

    static class Made {
        private final String name;

        Made(String name) {
            this.name = name;
        }

        @MessagePattern("who")
        String who() {
            return name;
        }
    }

    @Dependent
    static class ByMethod {
        @Produces
        Made made() {
            return new Made("produced");
        }
    }

    @Dependent
    static class ByField {
        @Produces
        Made made = new Made("field");
    }

    @Dependent
    static class ByInterface {
        @Produces
        Api api = () -> "lambda";
    }

    @Alternative
    @Priority(1)
    @Dependent
    static class Mocks {
        @Produces
        Parent parent() {
            return new Inheriting();
        }
    }

    @MessageClient
    interface Remote extends Api {}

    @Dependent
    static class Facade implements Api {
        @Inject
        Remote remote;

        @Override
        public String who() {
            return remote.who();
        }
    }

    static Stream<Arguments> deployments() {
        return Stream.of(
                Arguments.of("inherited by special", List.of(Parent.class, Inheriting.class)),
                Arguments.of("override", List.of(Parent.class, Overriding.class)),
                Arguments.of("repeated", List.of(Parent.class, Repeating.class)),
                Arguments.of("alternative", List.of(Parent.class, AlternativeChild.class)),
                Arguments.of("inherited by parent", List.of(Parent.class, NotEnabled.class)),
                Arguments.of("higher priority", List.of(Parent.class, AlternativeChild.class, Unrelated.class)),
                Arguments.of("implementation", List.of(Implementing.class, Api.class)),
                Arguments.of("implementation", List.of(Implementing.class, Remote.class, Facade.class)),
                Arguments.of("implementation!", List.of(Implementing.class, Shouting.class)),
                Arguments.of("typed", List.of(Narrowed.class)),
                Arguments.of("concrete []Optional.empty", List.of(Concrete.class, Template.class)),
                Arguments.of("produced", List.of(ByMethod.class, Made.class)),
                Arguments.of("field", List.of(ByField.class)),
                Arguments.of("inherited by special", List.of(Parent.class, Mocks.class)),
                Arguments.of("implementation", List.of(Implementing.class, ByInterface.class)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("deployments")
    void theBeanInEffectAnswers(String answer, List<Class<?>> beans) {
        app.start(Stream.concat(beans.stream(), Stream.of(Who.class)).toArray(Class<?>[]::new));

        assertThat(app.get(Who.class).ask()).isEqualTo(answer);
    }

    @Test
    void aProducerMustDeclareItsClass() {
        assertThat(app.failure(ByInterface.class, Parent.class))
                .contains("ByInterface.api: produces a type with patterns");
    }

    @Test
    void twoImplementationsAreADuplicate() {
        assertThat(app.failure(Implementing.class, Narrowed.class)).contains("duplicate contract 'who v1 json'");
    }

    @Test
    void aPatternThatNoBeanImplementsIsLogged() {
        try (Logs logs = new Logs()) {
            app.start(Template.class, Parent.class);

            assertThat(logs.lines())
                    .anyMatch(line -> line.contains("Template has patterns, but no bean implements it"));
        }
    }
}
