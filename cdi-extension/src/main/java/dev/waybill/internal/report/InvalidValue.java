package dev.waybill.internal.report;

import dev.waybill.InvalidMessageException;
import dev.waybill.spi.Text;
import org.jspecify.annotations.Nullable;

/** An invalid property or header, with a second wording that is fit for a log, since it quotes no value. */
public final class InvalidValue extends InvalidMessageException {
    private static final long serialVersionUID = 1L;

    private final String withoutValues;

    /** For a message that quotes no value itself. */
    public InvalidValue(String message) {
        this(message, message, null);
    }

    public InvalidValue(String message, String withoutValues, @Nullable Throwable cause) {
        super(message, cause);
        this.withoutValues = Text.line(withoutValues);
    }

    public String withoutValues() {
        return withoutValues;
    }
}
