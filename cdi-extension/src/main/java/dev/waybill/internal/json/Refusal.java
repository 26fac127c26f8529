package dev.waybill.internal.json;

import com.fasterxml.jackson.databind.exc.MismatchedInputException;

/** A value that breaks one of Waybill's rules. The message gives the fix, and never the value. */
final class Refusal extends MismatchedInputException {
    private static final long serialVersionUID = 1L;

    private final boolean missing;

    Refusal(String problem) {
        this(problem, false);
    }

    private Refusal(String problem, boolean missing) {
        super(null, problem);
        this.missing = missing;
    }

    static Refusal missing() {
        return new Refusal(
                "a required value is null or missing; send it, box the type, or give it a default with"
                        + " @JsonProperty(defaultValue = ...)",
                true);
    }

    /** Adds the name of the property that it is about. */
    Refusal at(Class<?> owner, String property) {
        prependPath(owner, property);
        return this;
    }

    /** Whether the value may yet be found under another spelling. */
    boolean isMissing() {
        return missing;
    }
}
