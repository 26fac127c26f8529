package dev.waybill.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.deser.DefaultDeserializationContext;
import dev.waybill.InvalidMessageException;
import dev.waybill.JsonCustomizer;
import dev.waybill.internal.report.Failures;
import dev.waybill.internal.report.Text;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** JSON through a strict Jackson mapper. */
final class JacksonJson implements Json {
    private static final Set<String> HONOURED = Set.of("JsonbProperty", "JsonbTransient");

    private static final int MAX_PATH = 80;

    final ObjectMapper mapper = StrictMapper.create();

    JacksonJson(List<JsonCustomizer> customizers) {
        customizers.forEach(customizer -> customizer.customize(mapper));
    }

    @Override
    public Format format(TypeGraph graph, boolean reads, Consumer<String> problems) {
        graph.annotations().forEach((annotation, place) -> {
            if (annotation.getName().startsWith("jakarta.json.bind.")
                    && !HONOURED.contains(annotation.getSimpleName())) {
                problems.accept(place.getName() + " has @" + annotation.getSimpleName()
                        + ", which Jackson would ignore; remove it, or set waybill.json=jsonb");
            }
        });
        JavaType javaType = mapper.constructType(graph.root());
        if (reads && !graph.isPlain()) {
            checkReadable(javaType, problems);
        }
        return new Typed(javaType);
    }

    /** Makes its reader and writer at first use, since most types need only one. A race makes one twice. */
    private final class Typed implements Format {
        private final JavaType type;
        private volatile @Nullable ObjectReader reader;
        private volatile @Nullable ObjectWriter writer;

        Typed(JavaType type) {
            this.type = type;
        }

        @Override
        public byte[] write(Object value) throws IOException {
            ObjectWriter typed = writer;
            if (typed == null) {
                // A declared class would hide a subclass's properties, but only a declared generic type knows its
                // elements.
                typed = type.hasGenericTypes() || type.isFinal() ? mapper.writerFor(type) : mapper.writer();
                writer = typed;
            }
            return typed.writeValueAsBytes(value);
        }

        @Override
        public @Nullable Object read(byte[] bytes, @Nullable String mediaType) throws Exception {
            ObjectReader typed = reader;
            if (typed == null) {
                typed = mapper.readerFor(type);
                reader = typed;
            }
            try {
                return ContentTypes.charset(mediaType).equals(UTF_8)
                        ? typed.readValue(bytes)
                        : typed.readValue((String) Format.TEXT.read(bytes, mediaType));
            } catch (JsonProcessingException e) {
                throw new InvalidMessageException(explain(e), e);
            }
        }
    }

    private void checkReadable(JavaType type, Consumer<String> problems) {
        try {
            ((DefaultDeserializationContext) mapper.getDeserializationContext())
                    .createDummyInstance(mapper.getDeserializationConfig())
                    .findRootValueDeserializer(type);
        } catch (JsonMappingException | IllegalArgumentException e) {
            problems.accept("uses " + type.toCanonical() + ", which JSON cannot be read into (" + Failures.summary(e)
                    + "); change the type, or add a JsonCustomizer");
        }
    }

    private static String explain(JsonProcessingException failure) {
        StringBuilder path = new StringBuilder("$");
        if (failure instanceof JsonMappingException mapping) {
            for (JsonMappingException.Reference step : mapping.getPath()) {
                path.append(step.getFieldName() != null ? "." + step.getFieldName() : "[" + step.getIndex() + "]");
            }
        }
        // A long path would crowd the cause out of the line.
        if (path.length() > MAX_PATH) {
            path.replace(1, path.length() - MAX_PATH, "..");
        }
        return Text.line("Invalid JSON at " + path + ": " + failure.getOriginalMessage());
    }
}
