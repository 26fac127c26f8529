package dev.waybill.internal.codec;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.waybill.JsonCustomizer;
import dev.waybill.PayloadCodec;
import dev.waybill.internal.config.Libraries;
import dev.waybill.internal.contract.Names;
import dev.waybill.internal.contract.Types;
import dev.waybill.internal.json.PayloadMapper;
import dev.waybill.internal.report.Problems;
import dev.waybill.spi.Text;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Picks and checks the codec for each contract at deployment. */
public final class Codecs {
    private final Map<String, PayloadCodec> custom = new HashMap<>();
    private final Map<Type, TypeGraph> graphs = new HashMap<>();
    private final EnvelopeTypes envelopes = new EnvelopeTypes(this::mapper);
    private final Json json;
    private final Constraints constraints;

    /** @param containerValidator gives the container's {@code ValidatorFactory} bean, if it has one */
    public Codecs(
            JsonLibrary library,
            List<JsonCustomizer> customizers,
            List<PayloadCodec> codecs,
            Function<Class<?>, Optional<?>> containerValidator,
            Problems problems) {
        json = json(library, customizers, problems);
        constraints = Libraries.has("jakarta.validation.Validator")
                ? new BeanValidation(containerValidator)
                : (graph, report) -> value -> {};
        for (PayloadCodec codec : codecs) {
            String token = codec.token();
            Consumer<String> report = problem -> problems.add("PayloadCodec '" + Text.line(token) + "'", problem);
            Names.checkToken(token).ifPresent(report);
            if (Set.of(ContentTypes.JSON, ContentTypes.TEXT, ContentTypes.BINARY)
                            .contains(token)
                    || custom.put(token, codec) != null) {
                report.accept("this token is taken; give each codec its own");
            }
        }
    }

    /** Null if there is no type, or no codec, which is reported. */
    public synchronized @Nullable Codec codec(
            String content, @Nullable Type type, boolean reads, Consumer<String> problems) {
        Format format = format(content, type, reads, problems);
        if (format == null || type == null) {
            return null;
        }
        TypeGraph graph = graphOf(type);
        return new Codec(
                content,
                type,
                format,
                constraints.validation(graph, problems),
                MarkedProperty.id(graph, problems),
                MarkedProperty.key(graph, problems),
                envelopes);
    }

    /** Whether the type itself, or a subtype, has an {@code @OrderingKey}. That of a nested value orders nothing. */
    public synchronized boolean isKeyed(Type type) {
        TypeGraph graph = graphOf(type);
        MarkedProperty key = MarkedProperty.key(graph, reportedWithItsCodec -> {});
        return key != null
                && graph.classes().stream()
                        .filter(Types.raw(type)::isAssignableFrom)
                        .anyMatch(key::isOn);
    }

    /** The mapper whose rules name the properties of JSON payloads. */
    public ObjectMapper mapper() {
        return json instanceof JacksonJson jackson ? jackson.mapper : PayloadMapper.create(List.of());
    }

    /** The application's classes that its contracts reach. */
    public synchronized Set<Class<?>> payloadClasses() {
        return graphs.values().stream()
                .flatMap(graph -> graph.classes().stream())
                .collect(Collectors.toSet());
    }

    public void close() {
        json.close();
        constraints.close();
    }

    private @Nullable Format format(String content, @Nullable Type type, boolean reads, Consumer<String> problems) {
        return switch (content) {
            case ContentTypes.JSON -> type == null ? null : json.format(graphOf(type), reads, problems);
            case ContentTypes.TEXT -> fixed(Format.TEXT, String.class, content, type, problems);
            case ContentTypes.BINARY -> fixed(Format.BINARY, byte[].class, content, type, problems);
            default -> custom(content, type, problems);
        };
    }

    private TypeGraph graphOf(Type type) {
        return graphs.computeIfAbsent(type, TypeGraph::new);
    }

    private @Nullable Format custom(String content, @Nullable Type type, Consumer<String> problems) {
        PayloadCodec codec = custom.get(content);
        if (codec == null) {
            problems.accept("has the content '" + content
                    + "', which no codec has; use json, text or binary, or add a PayloadCodec bean");
        } else if (type != null && !codec.supports(type)) {
            problems.accept("uses " + type.getTypeName() + ", which the codec '" + content
                    + "' does not support; change the type or the content");
        }
        return codec == null || type == null ? null : Format.of(codec, type);
    }

    private static Format fixed(
            Format format, Class<?> only, String content, @Nullable Type type, Consumer<String> problems) {
        if (type != null && !type.equals(only)) {
            problems.accept("has the content '" + content + "' but uses " + type.getTypeName() + "; use "
                    + only.getSimpleName() + ", or the content json");
        }
        return format;
    }

    private static Json json(JsonLibrary library, List<JsonCustomizer> customizers, Problems problems) {
        if (library == JsonLibrary.JSONB) {
            if (!customizers.isEmpty()) {
                problems.add("waybill.json", "'jsonb' would ignore the JsonCustomizer beans; remove them or the key");
            }
            try {
                return new JsonbJson();
            } catch (RuntimeException | LinkageError e) {
                problems.add(
                        "waybill.json", "'jsonb' needs a JSON-B provider; add one such as Yasson, or remove the key");
            }
        }
        return new JacksonJson(customizers);
    }
}
