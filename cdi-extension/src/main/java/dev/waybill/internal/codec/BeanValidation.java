package dev.waybill.internal.codec;

import dev.waybill.internal.report.InvalidValue;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Text;
import jakarta.validation.Constraint;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.ElementKind;
import jakarta.validation.Path;
import jakarta.validation.TraversableResolver;
import jakarta.validation.Validation;
import jakarta.validation.ValidationException;
import jakarta.validation.Validator;
import jakarta.validation.ValidatorContext;
import jakarta.validation.ValidatorFactory;
import java.lang.annotation.ElementType;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Bean Validation, started only if some payload type has constraints. */
final class BeanValidation implements Constraints {
    private static final int MAX_REPORTED = 10;

    private final Function<Class<?>, Optional<?>> containerValidator;
    private @Nullable ValidatorFactory ownFactory;
    private @Nullable Validator validator;

    BeanValidation(Function<Class<?>, Optional<?>> containerValidator) {
        this.containerValidator = containerValidator;
    }

    @Override
    public Consumer<Object> validation(TypeGraph graph, Consumer<String> problems) {
        List<Class<?>> constrained = graph.annotations().entrySet().stream()
                .filter(use -> isConstraint(use.getKey()))
                .<Class<?>>map(Map.Entry::getValue)
                .toList();
        if (constrained.isEmpty()) {
            return value -> {};
        }
        try {
            Validator checker = validator();
            if (!graph.isPlain()) {
                constrained.forEach(checker::getConstraintsForClass);
            }
            return value -> validate(checker, value, "");
        } catch (ValidationException | LinkageError e) {
            problems.accept(
                    constrained.get(0).getName() + " has constraints that cannot be checked (" + Failures.summary(e)
                            + "); add a Bean Validation provider that suits this runtime, such as Hibernate Validator with Expressly");
            return value -> {};
        }
    }

    @Override
    public void close() {
        if (ownFactory != null) {
            ownFactory.close();
        }
    }

    /** A repeated constraint shows only as its list annotation, which is nested in it. */
    private static boolean isConstraint(Class<?> annotation) {
        Class<?> outer = annotation.getEnclosingClass();
        return annotation.isAnnotationPresent(Constraint.class)
                || (outer != null && outer.isAnnotationPresent(Constraint.class));
    }

    private Validator validator() {
        if (validator == null) {
            ValidatorFactory factory = containerValidator
                    .apply(ValidatorFactory.class)
                    .map(ValidatorFactory.class::cast)
                    .orElseGet(() -> {
                        ownFactory = Validation.buildDefaultValidatorFactory();
                        return ownFactory;
                    });
            validator = withoutResolverCache(factory.usingContext())
                    .traversableResolver(new Everywhere())
                    .getValidator();
        }
        return validator;
    }

    /** Hibernate Validator caches what the resolver says, which here costs half of a validation and saves nothing. */
    private static ValidatorContext withoutResolverCache(ValidatorContext context) {
        try {
            context.getClass()
                    .getMethod("enableTraversableResolverResultCache", boolean.class)
                    .invoke(context, false);
        } catch (ReflectiveOperationException otherProvider) {
            // It only stays slower.
        }
        return context;
    }

    /** Bean Validation looks into no container at the root, so this does. */
    private static void validate(Validator checker, @Nullable Object value, String path) {
        if (value instanceof Object[] array) {
            validate(checker, Arrays.asList(array), path);
        } else if (value instanceof Map<?, ?> map) {
            validate(checker, map.values(), path);
        } else if (value instanceof Optional<?> optional) {
            validate(checker, optional.orElse(null), path);
        } else if (value instanceof Collection<?> elements) {
            int index = 0;
            for (Object element : elements) {
                validate(checker, element, path + "[" + index++ + "].");
            }
        } else if (value != null) {
            Set<ConstraintViolation<Object>> violations = checker.validate(value);
            if (!violations.isEmpty()) {
                throw new InvalidValue(
                        list(violations, each -> path + each.getPropertyPath() + " " + each.getMessage()),
                        list(violations, each -> path + withoutValues(each)),
                        null);
            }
        }
    }

    private static String list(
            Set<ConstraintViolation<Object>> violations, Function<ConstraintViolation<Object>, String> words) {
        return Text.line(violations.stream()
                .map(words)
                .sorted()
                .limit(MAX_REPORTED)
                .collect(Collectors.joining("; ", "Invalid payload: ", "")));
    }

    /** A constraint's message may quote the value, and a path's own text has the keys of maps. */
    private static String withoutValues(ConstraintViolation<Object> violation) {
        StringJoiner names = new StringJoiner(".");
        for (Path.Node node : violation.getPropertyPath()) {
            if (node.getKind() == ElementKind.PROPERTY) {
                names.add(node.getName());
            }
        }
        return names.setEmptyValue("the object") + " breaks @"
                + violation
                        .getConstraintDescriptor()
                        .getAnnotation()
                        .annotationType()
                        .getSimpleName();
    }

    /** All of a payload goes on the wire. Asking JPA whether each property is loaded would cost more than the rest of a delivery. */
    private static final class Everywhere implements TraversableResolver {
        @Override
        public boolean isReachable(Object owner, Path.Node property, Class<?> root, Path path, ElementType kind) {
            return true;
        }

        @Override
        public boolean isCascadable(Object owner, Path.Node property, Class<?> root, Path path, ElementType kind) {
            return true;
        }
    }
}
