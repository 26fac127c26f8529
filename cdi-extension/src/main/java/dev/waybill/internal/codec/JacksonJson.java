package dev.waybill.internal.codec;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import dev.waybill.JsonCustomizer;
import dev.waybill.internal.json.JsonReader;
import dev.waybill.internal.json.PayloadMapper;
import dev.waybill.internal.json.ReadCheck;
import dev.waybill.internal.json.WriteCheck;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** JSON through a strict Jackson mapper. */
final class JacksonJson implements Json {
    private static final Set<String> HONOURED = Set.of("JsonbProperty", "JsonbTransient");

    private static final Logger LOG = System.getLogger(JacksonJson.class.getName());

    final ObjectMapper mapper;

    // Many contracts share a type.
    private final Map<JavaType, Set<String>> unreadable = new HashMap<>();
    private final Map<JavaType, Set<String>> unwritable = new HashMap<>();

    JacksonJson(List<JsonCustomizer> customizers) {
        mapper = PayloadMapper.create(customizers);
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
        if (!graph.isPlain()) {
            check(javaType, reads, problems);
        }
        return new Typed(javaType);
    }

    /**
     * Makes its reader and writer at first use, since most types need only one. A race may make one twice, which is
     * harmless.
     */
    private final class Typed implements Format {
        private final JavaType type;
        private volatile @Nullable JsonReader reader;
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
            JsonReader typed = reader;
            if (typed == null) {
                typed = new JsonReader(mapper, type);
                reader = typed;
            }
            return typed.read(ContentTypes.inUtf8(bytes, mediaType));
        }
    }

    private void check(JavaType type, boolean reads, Consumer<String> problems) {
        String uses = "uses " + type.toCanonical() + ", which JSON ";
        Set<String> obstacles = unreadable.computeIfAbsent(type, key -> ReadCheck.of(mapper, key));
        if (reads) {
            obstacles.forEach(problem -> problems.accept(uses + "cannot be read into: " + problem));
            return;
        }
        if (!unwritable.containsKey(type) && !obstacles.isEmpty()) {
            // It may be meant for a consumer with a class of its own. One that shares this class fails to deploy.
            LOG.log(
                    Level.WARNING,
                    "No handler could read " + type.toCanonical() + " as it is sent: " + String.join(". ", obstacles));
        }
        unwritable
                .computeIfAbsent(type, key -> WriteCheck.of(mapper, key))
                .forEach(problem -> problems.accept(uses + "cannot carry: " + problem));
    }
}
