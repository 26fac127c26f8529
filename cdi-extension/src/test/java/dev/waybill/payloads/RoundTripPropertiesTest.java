package dev.waybill.payloads;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.codec.Codecs;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.Random;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a client writes, a handler reads as equal, also when a name is spelled otherwise. */
class RoundTripPropertiesTest {
    private static final long SEED = 1;
    private static final int SHAPES = 400;
    private static final int VALUES = 25;

    @Test
    void everyShapeDeploysAndReadsBackWhatItWrote(@TempDir Path classes) throws Exception {
        Random random = new Random(SEED);
        // Two applications, which share nothing but the class.
        Codecs client = Payloads.codecs();
        Codecs handler = Payloads.codecs();
        SoftAssertions softly = new SoftAssertions();
        for (PayloadShapes.Shape shape : PayloadShapes.compile(SEED, SHAPES, classes)) {
            softly.assertThatCode(() -> {
                        Codec writer = client.codec("json", shape.type(), false, Assertions::fail);
                        Codec reader = handler.codec("json", shape.type(), true, Assertions::fail);
                        for (int i = 0; i < VALUES; i++) {
                            Object sent = shape.make(random);
                            byte[] json = writer.encode(sent);
                            assertThat(fieldsOf(reader.decode(json, null)))
                                    .as(() -> new String(json, UTF_8))
                                    .isEqualTo(fieldsOf(sent));
                            byte[] respelled = new String(json, UTF_8)
                                    .replaceFirst("(?i)\"is_?gift\":", "\"IS-GIFT\":")
                                    .getBytes(UTF_8);
                            assertThat(fieldsOf(reader.decode(respelled, null)))
                                    .as(() -> new String(respelled, UTF_8))
                                    .isEqualTo(fieldsOf(sent));
                        }
                    })
                    .as(shape.source())
                    .doesNotThrowAnyException();
        }
        softly.assertAll();
    }

    private static Object[] fieldsOf(Object payload) throws IllegalAccessException {
        Field[] fields = payload.getClass().getDeclaredFields();
        AccessibleObject.setAccessible(fields, true);
        Object[] values = new Object[fields.length];
        for (int i = 0; i < fields.length; i++) {
            values[i] = fields[i].get(payload);
        }
        return values;
    }
}
