package dev.waybill.internal.codec;

import dev.waybill.InvalidMessageException;
import dev.waybill.spi.Failures;
import java.lang.reflect.Type;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns one declared type into validated bytes and back. Every failure is an {@link InvalidMessageException}. */
public final class Codec {
    private final String description;
    private final Format format;
    private final Consumer<Object> validation;
    private final @Nullable MarkedProperty ids;
    private final @Nullable MarkedProperty keys;
    private final boolean text;
    private final boolean json;
    private final Type type;
    private final EnvelopeTypes envelopes;

    Codec(
            String content,
            Type type,
            Format format,
            Consumer<Object> validation,
            @Nullable MarkedProperty ids,
            @Nullable MarkedProperty keys,
            EnvelopeTypes envelopes) {
        this.type = type;
        this.ids = ids;
        this.keys = keys;
        this.envelopes = envelopes;
        this.text = ContentTypes.isText(content);
        this.json = content.equals(ContentTypes.JSON);
        this.description = content + " of " + type.getTypeName().replaceAll("[\\w.]+[.$]", "");
        this.format = format;
        this.validation = validation;
    }

    /** Whether it reads JSON or text, to which a content encoding applies. Any other gets the bytes as they were sent. */
    public boolean isText() {
        return text;
    }

    public boolean isJson() {
        return json;
    }

    /** Whether the type takes a CloudEvent whole, and not just its data. */
    public boolean keepsEnvelope() {
        return envelopes.holds(type);
    }

    /** Whether the elements of a list or array take CloudEvents whole. */
    public boolean elementsKeepEnvelope() {
        return envelopes.holdsEach(type);
    }

    /** The value of the payload's {@code @MessageId} property, if it has one. */
    public @Nullable String idOf(Object payload) {
        Object id = ids == null ? null : ids.read(payload);
        return id == null ? null : id.toString();
    }

    /** Whether payloads of this type may have an {@code @OrderingKey} property. */
    public boolean mayHaveKey() {
        return keys != null;
    }

    public boolean hasKey(Object payload) {
        return keys != null && keys.isOn(payload.getClass());
    }

    /** The value of the payload's {@code @OrderingKey} property, if it has one. */
    public @Nullable Object keyOf(Object payload) {
        return keys == null ? null : keys.read(payload);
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
        return validated(parse(bytes, mediaType));
    }

    /** Reads a payload without validating it, so that no constraint runs outside a delivery's scope. */
    public @Nullable Object parse(byte[] bytes, @Nullable String mediaType) {
        try {
            return format.read(bytes, mediaType);
        } catch (InvalidMessageException e) {
            throw e;
        } catch (Exception e) {
            throw new InvalidMessageException("Not valid " + description + ": " + Failures.summary(e), e);
        }
    }

    private Object validated(@Nullable Object value) {
        if (value == null) {
            throw new InvalidMessageException("The payload is null, not " + description);
        }
        validation.accept(value);
        return value;
    }
}
