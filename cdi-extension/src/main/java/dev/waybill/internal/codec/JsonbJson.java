package dev.waybill.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.json.bind.Jsonb;
import jakarta.json.bind.JsonbBuilder;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.reflect.Type;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The container's JSON-B, with its own leniency. */
final class JsonbJson implements Json {
    private static final Logger LOG = System.getLogger(JsonbJson.class.getName());

    private final Jsonb jsonb = JsonbBuilder.create();

    @Override
    public Format format(TypeGraph graph, boolean reads, Consumer<String> problems) {
        Type type = graph.root();
        return new Format() {
            @Override
            public byte[] write(Object value) {
                return jsonb.toJson(value, type).getBytes(UTF_8);
            }

            @Override
            public @Nullable Object read(byte[] bytes, @Nullable String mediaType) throws Exception {
                return jsonb.fromJson(ContentTypes.text(bytes, mediaType), type);
            }
        };
    }

    @Override
    public void close() {
        try {
            jsonb.close();
        } catch (Exception e) {
            LOG.log(Level.DEBUG, "JSON-B did not close", e);
        }
    }
}
