package dev.waybill.payloads;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;

/** Payload classes of many shapes, with properties that a seed picks, compiled as an application's would be. */
final class PayloadShapes {
    /** A class with three properties, and the way to make one. */
    record Shape(String source, Class<?> type, List<PayloadProperty> properties) {
        Object make(Random random) throws ReflectiveOperationException {
            Object[] values = properties.stream()
                    .map(property -> property.values().apply(random))
                    .toArray();
            return type.getMethod("of", Object[].class).invoke(null, (Object) values);
        }

        @Override
        public String toString() {
            return source;
        }
    }

    private static final String IMPORTS = """
            import com.fasterxml.jackson.annotation.*;
            import com.fasterxml.jackson.annotation.JsonFormat.*;
            import com.fasterxml.jackson.databind.*;
            import com.fasterxml.jackson.databind.annotation.*;
            import dev.waybill.payloads.PayloadProperty.*;
            import java.math.*;
            import java.time.*;
            import java.util.*;
            """;
    private static final List<String> NAMES = List.of("orderId", "isGift", "total_2");
    private static final List<String> CLASS_ANNOTATIONS = List.of(
            "",
            "",
            "@JsonInclude(JsonInclude.Include.NON_NULL)",
            "@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)",
            "@JsonNaming(PropertyNamingStrategies.UpperCamelCaseStrategy.class)",
            "@JsonIgnoreProperties(ignoreUnknown = true)",
            "@JsonPropertyOrder(alphabetic = true)",
            "@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = \"kind\")",
            "@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)");

    private PayloadShapes() {}

    static List<Shape> compile(long seed, int count, Path directory) throws IOException, ClassNotFoundException {
        Random random = new Random(seed);
        List<String> arguments =
                new ArrayList<>(List.of("-proc:none", "-parameters", "-nowarn", "-d", directory.toString()));
        List<String> sources = new ArrayList<>();
        List<List<PayloadProperty>> properties = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            // The first goes round, so that each kind of property is in some class.
            properties.add(List.of(
                    PayloadProperty.ALL.get(i % PayloadProperty.ALL.size()),
                    PayloadProperty.pick(random).inContainer(random),
                    PayloadProperty.pick(random)));
            sources.add(source("P" + i, properties.get(i), random));
            arguments.add(Files.writeString(directory.resolve("P" + i + ".java"), IMPORTS + sources.get(i))
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
        ClassLoader loader =
                new URLClassLoader(new URL[] {directory.toUri().toURL()}, PayloadShapes.class.getClassLoader());
        List<Shape> shapes = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            shapes.add(new Shape(sources.get(i), loader.loadClass("P" + i), properties.get(i)));
        }
        return shapes;
    }

    private static String source(String name, List<PayloadProperty> properties, Random random) {
        Function<String, String> each = template -> IntStream.range(0, properties.size())
                .mapToObj(i -> template.replace("$A", properties.get(i).annotations())
                        .replace("$T", properties.get(i).type())
                        .replace("$n", NAMES.get(i))
                        .replace(
                                "$N",
                                NAMES.get(i).substring(0, 1).toUpperCase(Locale.ROOT)
                                        + NAMES.get(i).substring(1))
                        .replace("$v", "(" + properties.get(i).type() + ") values[" + i + "]"))
                .collect(Collectors.joining(template.endsWith(";") || template.endsWith("}") ? " " : ", "));
        String of = "@SuppressWarnings(\"unchecked\") public static Object of(Object[] values) ";
        String constructed = of + "{ return new " + name + "(" + each.apply("$v") + "); }";
        String assigned = of + "{ var made = new " + name + "(); " + each.apply("made.$n = $v;") + " return made; }";
        String getters = each.apply("public $T get$N() { return $n; }");
        String assignments = "{ " + each.apply("this.$n = $n;") + " } ";
        String fields = each.apply("$A private final $T $n;");
        String head = CLASS_ANNOTATIONS.get(random.nextInt(CLASS_ANNOTATIONS.size())) + " public ";
        String open = head + "class " + name + " { ";
        return switch (random.nextInt(5)) {
            case 0 -> head + "record " + name + "(" + each.apply("$A $T $n") + ") { " + constructed + " }";
            case 1 -> open + each.apply("$A public $T $n;") + assigned + " }";
            case 2 ->
                open + each.apply("$A private $T $n;") + getters
                        + each.apply("public void set$N($T $n) { this.$n = $n; }") + assigned + " }";
            case 3 ->
                open + fields + "public " + name + "(" + each.apply("$T $n") + ") " + assignments + getters
                        + constructed + " }";
            default ->
                open + fields + "@JsonCreator " + name + "(" + each.apply("@JsonProperty(\"$n\") $T $n") + ") "
                        + assignments + getters + constructed + " }";
        };
    }
}
