package dev.waybill.internal.codec;

import dev.waybill.InvalidMessageException;
import dev.waybill.internal.report.Failures;
import java.lang.reflect.Type;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns one declared type into validated bytes and back. Every failure is an {@link InvalidMessageException}. */
public final class Codec {
    private final String description;
    private final Format format;
    private final Consumer<Object> validation;

    Codec(String content, Type type, Format format, Consumer<Object> validation) {
        this.description = content + " of " + type.getTypeName().replaceAll("[\\w.]+[.$]", "");
        this.format = format;
        this.validation = validation;
    }

    public byte[] encode(@Nullable Object value) {
        Object valid = validated(value);
        try {
            return format.write(valid);
        } catch (Exception e) {
            throw new InvalidMessageException("Cannot write " + description + ": " + Failures.summary(e), e);
        }
    }

    public Object decode(byte[] bytes, @Nullable String mediaType) {
        Object value;
        try {
            value = format.read(bytes, mediaType);
        } catch (InvalidMessageException e) {
            throw e;
        } catch (Exception e) {
            throw new InvalidMessageException("Not valid " + description + ": " + Failures.summary(e), e);
        }
        return validated(value);
    }

    private Object validated(@Nullable Object value) {
        if (value == null) {
            throw new InvalidMessageException("The payload is null, not " + description);
        }
        validation.accept(value);
        return value;
    }
}
