package dev.waybill.internal.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.databind.ser.ContextualSerializer;
import com.fasterxml.jackson.datatype.jsr310.ser.InstantSerializerBase;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.TemporalAccessor;
import org.jspecify.annotations.Nullable;

/** Corrects the seconds that WildFly's Jackson writes for a moment before 1970: -1.870 for what is -0.130. */
final class EarlyMoments extends BeanSerializerModifier {
    private static final long serialVersionUID = 1L;

    @Override
    public JsonSerializer<?> modifySerializer(
            SerializationConfig config, BeanDescription type, JsonSerializer<?> serializer) {
        return serializer instanceof InstantSerializerBase ? new Corrected(serializer) : serializer;
    }

    private static final class Corrected extends JsonSerializer<TemporalAccessor> implements ContextualSerializer {
        private final JsonSerializer<TemporalAccessor> inner;

        @SuppressWarnings("unchecked") // It writes one of the three kinds of moment.
        Corrected(JsonSerializer<?> inner) {
            this.inner = (JsonSerializer<TemporalAccessor>) inner;
        }

        @Override
        public JsonSerializer<?> createContextual(SerializerProvider provider, @Nullable BeanProperty property)
                throws JsonMappingException {
            return new Corrected(provider.handlePrimaryContextualization(inner, property));
        }

        @Override
        public void serialize(TemporalAccessor value, JsonGenerator out, SerializerProvider provider)
                throws IOException {
            inner.serialize(value, correcting(out, Instant.from(value)), provider);
        }

        @Override
        public void serializeWithType(
                TemporalAccessor value, JsonGenerator out, SerializerProvider provider, TypeSerializer types)
                throws IOException {
            inner.serializeWithType(value, correcting(out, Instant.from(value)), provider, types);
        }

        private static JsonGenerator correcting(JsonGenerator out, Instant moment) {
            if (moment.getEpochSecond() >= 0 || moment.getNano() == 0) {
                return out;
            }
            return new JsonGeneratorDelegate(out, false) {
                @Override
                public void writeNumber(BigDecimal written) throws IOException {
                    super.writeNumber(
                            BigDecimal.valueOf(moment.getNano(), 9).add(BigDecimal.valueOf(moment.getEpochSecond())));
                }
            };
        }
    }
}
