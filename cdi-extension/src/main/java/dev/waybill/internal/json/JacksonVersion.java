package dev.waybill.internal.json;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.Version;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.PackageVersion;
import com.fasterxml.jackson.databind.deser.impl.UnsupportedTypeDeserializer;
import com.fasterxml.jackson.databind.jsontype.impl.AsPropertyTypeDeserializer;
import com.fasterxml.jackson.databind.ser.impl.UnknownSerializer;
import com.fasterxml.jackson.databind.ser.impl.UnsupportedTypeSerializer;
import dev.waybill.MessagingException;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/**
 * Checks the Jackson that the application runs on, which a server may choose. The rules for JSON recognise some of its
 * {@code impl} classes, so a release newer than any that was tested must first show that it still uses them.
 */
public final class JacksonVersion {
    public static final int OLDEST_MINOR = 18;
    public static final int NEWEST_TESTED_MINOR = 23;

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    private interface Keyed {}

    private static final class Empty {}

    private JacksonVersion() {}

    static void check() {
        check(PackageVersion.VERSION, JacksonVersion::behavesAsExpected);
    }

    /** Throws if this release cannot be used. */
    public static void check(Version found, BooleanSupplier behavesAsExpected) {
        int minor = found.getMinorVersion();
        if (minor < OLDEST_MINOR || (minor > NEWEST_TESTED_MINOR && !behavesAsExpected.getAsBoolean())) {
            throw new MessagingException(
                    "Waybill cannot use jackson-databind " + found + ". Use a release from 2." + OLDEST_MINOR + " to 2."
                            + NEWEST_TESTED_MINOR + "; on a server, its own copy wins over a bundled one");
        }
    }

    public static boolean behavesAsExpected() {
        try {
            // With no modules, so that it supports no Instant.
            ObjectMapper bare = new ObjectMapper();
            DeserializationConfig config = bare.getDeserializationConfig();
            SerializerProvider writers = bare.getSerializerProviderInstance();
            return bare.getDeserializationContext()
                                    .getFactory()
                                    .findTypeDeserializer(config, bare.constructType(Keyed.class))
                            instanceof AsPropertyTypeDeserializer
                    && new ReadCheck(bare).deserializerOf(bare.constructType(Instant.class))
                            instanceof UnsupportedTypeDeserializer
                    && writers.findValueSerializer(Instant.class, null) instanceof UnsupportedTypeSerializer
                    && writers.findValueSerializer(Empty.class, null) instanceof UnknownSerializer;
        } catch (JsonMappingException | RuntimeException | LinkageError e) {
            return false;
        }
    }
}
