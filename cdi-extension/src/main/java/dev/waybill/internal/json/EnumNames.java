package dev.waybill.internal.json;

import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.util.EnumResolver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the constant for a name that Jackson does not know: the one that is spelled alike, or else the default. Jackson's
 * own features would pick the first of two that are alike.
 */
final class EnumNames extends DeserializationProblemHandler {
    private record Constants(
            List<String> names,
            Map<String, Set<Object>> bySpelling,
            @Nullable Object fallback) {}

    private final ObjectMapper mapper;
    private final Map<Class<?>, Constants> enums = new ConcurrentHashMap<>();

    EnumNames(ObjectMapper mapper) {
        this.mapper = mapper;
    }

    @Override
    public Object handleWeirdStringValue(DeserializationContext context, Class<?> type, String name, String problem)
            throws IOException {
        return type.isEnum() ? constant(type, name) : NOT_HANDLED;
    }

    @Override
    public Object handleWeirdKey(DeserializationContext context, Class<?> type, String name, String problem)
            throws IOException {
        if (!type.isEnum()) {
            return NOT_HANDLED;
        }
        // Two spellings of one key would overwrite each other unseen.
        throw new Refusal("a map's key must be exactly one of "
                + enums.computeIfAbsent(type, this::constantsOf).names());
    }

    private Object constant(Class<?> type, String name) throws Refusal {
        Constants constants = enums.computeIfAbsent(type, this::constantsOf);
        Set<Object> alike = constants.bySpelling().getOrDefault(PropertyNames.fold(name.strip()), Set.of());
        if (alike.size() == 1) {
            return alike.iterator().next();
        }
        if (!alike.isEmpty()) {
            throw new Refusal("the name could mean any of " + alike + "; spell it exactly");
        }
        if (constants.fallback() == null) {
            throw new Refusal(type.getSimpleName()
                    + " has no such constant; mark one @JsonEnumDefaultValue, or send one of " + constants.names());
        }
        return constants.fallback();
    }

    private Constants constantsOf(Class<?> type) {
        DeserializationConfig config = mapper.getDeserializationConfig();
        EnumResolver read = EnumResolver.constructFor(
                config, config.introspectClassAnnotations(type).getClassInfo());
        List<String> names = new ArrayList<>();
        Map<String, Set<Object>> bySpelling = new HashMap<>();
        BiConsumer<String, Object> add = (name, constant) -> bySpelling
                .computeIfAbsent(PropertyNames.fold(name), key -> new LinkedHashSet<>())
                .add(constant);
        for (Object constant : type.getEnumConstants()) {
            String written = mapper.valueToTree(constant).asText();
            names.add(written);
            add.accept(written, constant);
        }
        // The Java name of a constant that is written otherwise counts only if nothing is written like it.
        Set<String> written = Set.copyOf(bySpelling.keySet());
        read.getEnumIds().stream()
                .filter(name -> !written.contains(PropertyNames.fold(name)))
                .forEach(name -> add.accept(name, read.findEnum(name)));
        return new Constants(names, bySpelling, read.getDefaultValue());
    }
}
