package dev.waybill.internal.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import java.io.IOException;
import java.math.BigDecimal;

/** Chooses between Double and BigDecimal for each fraction. Jackson has only a switch for all of them. */
final class DecimalParser extends JsonParserDelegate {
    private static final int DIGITS_OF_A_DOUBLE = 15;

    private final boolean always;

    private DecimalParser(JsonParser parser, boolean always) {
        super(parser);
        this.always = always;
    }

    static JsonParser whereNeeded(JsonParser parser) {
        return parser instanceof DecimalParser ? parser : new DecimalParser(parser, false);
    }

    /** Keeps trailing zeros too, for a value whose type is not known yet. */
    static JsonParser always(JsonParser parser) {
        return new DecimalParser(parser, true);
    }

    @Override
    public NumberType getNumberType() throws IOException {
        if (!hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
            return delegate.getNumberType();
        }
        return isDouble() ? NumberType.DOUBLE : NumberType.BIG_DECIMAL;
    }

    @Override
    public NumberTypeFP getNumberTypeFP() throws IOException {
        return isDouble() ? NumberTypeFP.DOUBLE64 : NumberTypeFP.BIG_DECIMAL;
    }

    @Override
    public Number getNumberValue() throws IOException {
        if (!hasToken(JsonToken.VALUE_NUMBER_FLOAT)) {
            return delegate.getNumberValue();
        }
        return isDouble() ? (Number) getDoubleValue() : getDecimalValue();
    }

    /** In an older Jackson, a parser that has given a BigDecimal makes the double from that, and so drops the sign of zero. */
    @Override
    public double getDoubleValue() throws IOException {
        double value = delegate.getDoubleValue();
        return value == 0 && hasToken(JsonToken.VALUE_NUMBER_FLOAT) && getText().startsWith("-") ? -0.0 : value;
    }

    private boolean isDouble() throws IOException {
        if (!always
                && (isShort()
                        || NumberOutput.toString(NumberInput.parseDouble(getText(), true), true)
                                .equals(getText()))) {
            return true;
        }
        BigDecimal written = getDecimalValue();
        if (written.signum() == 0) {
            // BigDecimal has no negative zero.
            return !always || getText().startsWith("-");
        }
        double near = written.doubleValue();
        // Before JDK 19, BigDecimal.valueOf may differ from the shortest form, which is what Jackson writes.
        return !always
                && Double.isFinite(near)
                && (new BigDecimal(NumberOutput.toString(near, true)).compareTo(written) == 0
                        || BigDecimal.valueOf(near).compareTo(written) == 0);
    }

    private boolean isShort() throws IOException {
        int length = getTextLength();
        if (length > DIGITS_OF_A_DOUBLE) {
            return false;
        }
        char[] text = getTextCharacters();
        int start = getTextOffset();
        for (int i = start; i < start + length; i++) {
            if (text[i] == 'e' || text[i] == 'E') {
                return false;
            }
        }
        return true;
    }
}
