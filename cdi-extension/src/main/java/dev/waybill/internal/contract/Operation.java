package dev.waybill.internal.contract;

import dev.waybill.EventPattern;
import dev.waybill.Header;
import dev.waybill.MessagePattern;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What handler methods and client methods have in common.
 *
 * @param owner the bean class or client interface, which may have inherited the method
 * @param topic null if the pattern travels by itself
 *
 */
public record Operation(
        Class<?> owner,
        Method method,
        Contract contract,
        @Nullable String topic,
        boolean request,
        Result result,
        List<HeaderParameter> headers) {

    static boolean isAnnotated(Method method) {
        return method.isAnnotationPresent(EventPattern.class) || method.isAnnotationPresent(MessagePattern.class);
    }

    static Operation read(Class<?> owner, Method method, Consumer<String> problems) {
        EventPattern event = method.getAnnotation(EventPattern.class);
        MessagePattern request = method.getAnnotation(MessagePattern.class);
        Contract contract = event != null
                ? new Contract(event.value(), event.version(), event.content())
                : new Contract(request.value(), request.version(), request.content());
        if (event != null && request != null) {
            problems.accept("has both @EventPattern and @MessagePattern; keep one");
        }
        Names.checkPattern(contract.pattern()).ifPresent(problems);
        String topic = event == null || event.topic().isEmpty() ? null : event.topic();
        if (topic != null) {
            Names.checkPattern(topic).ifPresent(problem -> problems.accept("has a wrong topic: " + problem));
        }
        if (contract.version() < 1) {
            problems.accept("has version " + contract.version() + "; versions start at 1");
        }
        Type returned = Types.resolve(method.getGenericReturnType(), owner);
        Result result = Result.of(returned, problems);
        if (event != null && (result.value() != null || result.optional())) {
            problems.accept("is an event method but returns " + returned.getTypeName()
                    + "; return void or CompletionStage<Void>, or use @MessagePattern");
        }
        List<Type> types = new ArrayList<>(List.of(returned));
        List<HeaderParameter> headers = new ArrayList<>();
        Parameter[] parameters = method.getParameters();
        for (int i = 0; i < parameters.length; i++) {
            Type type = Types.resolve(parameters[i].getParameterizedType(), owner);
            types.add(type);
            Header header = parameters[i].getAnnotation(Header.class);
            if (header != null) {
                headers.add(HeaderParameter.of(i, header.value(), type, problems));
            }
        }
        if (method.getTypeParameters().length > 0 || types.stream().anyMatch(Types::hasVariable)) {
            problems.accept("is generic; use concrete types, so that payloads can be decoded");
        }
        return new Operation(owner, method, contract, topic, event == null, result, List.copyOf(headers));
    }

    static String nameOf(Class<?> owner, Method method) {
        return Arrays.stream(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(", ", owner.getName() + "." + method.getName() + "(", ")"));
    }

    /** The method as a report names it. */
    public String name() {
        return nameOf(owner, method);
    }

    public String pattern() {
        return contract.pattern();
    }

    /** Its topic, or without one its pattern. */
    public String destination() {
        return topic == null ? pattern() : topic;
    }

    /** The positions of the parameters that have the annotation. */
    List<Integer> parametersWith(Class<? extends Annotation> annotation) {
        Parameter[] parameters = method.getParameters();
        return IntStream.range(0, parameters.length)
                .filter(index -> parameters[index].isAnnotationPresent(annotation))
                .boxed()
                .toList();
    }

    public Type parameterType(int index) {
        return Types.resolve(method.getParameters()[index].getParameterizedType(), owner);
    }

    boolean isHeader(int index) {
        return headers.stream().anyMatch(header -> header.index() == index);
    }
}
