package dev.waybill.internal.json;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.InputCoercionException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.exc.StreamReadException;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.exc.InvalidNullException;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import dev.waybill.internal.report.InvalidValue;
import dev.waybill.spi.Failures;
import dev.waybill.spi.Text;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Says where a document is wrong and what to do about it, in the sender's terms and without quoting a value. */
public final class ReadErrors {
    private static final int MAX_PATH = 80;

    private ReadErrors() {}

    public static void checkEnd(JsonParser parser) throws IOException {
        try {
            if (parser.nextToken() == null) {
                return;
            }
        } catch (JsonParseException notEvenJson) {
            // Refused below, like any other text.
        }
        throw new Refusal("text follows the value; send one JSON value in each message");
    }

    /** For a failure that involves no payload type. */
    public static String explain(JsonProcessingException failure) {
        return line(failure, true, syntaxProblem(failure).orElseGet(failure::getOriginalMessage));
    }

    static InvalidValue invalid(JsonProcessingException failure, DeserializationConfig config) {
        Optional<String> own = syntaxProblem(failure).or(() -> mappingProblem(failure, config));
        return new InvalidValue(
                line(failure, true, own.orElseGet(() -> applicationsWords(failure))),
                line(failure, false, own.orElse("the payload's type refused it")),
                failure);
    }

    /** Whether no other spelling of a name could make the document valid. */
    static boolean isFinal(JsonMappingException failure) {
        return failure instanceof Refusal refusal
                ? !refusal.isMissing()
                : failure.getCause() instanceof StreamReadException
                        || failure.getCause() instanceof StreamConstraintsException;
    }

    /** A map's keys are data, like its values. */
    private static String line(JsonProcessingException failure, boolean withKeys, String problem) {
        StringBuilder path = new StringBuilder("$");
        if (failure instanceof JsonMappingException mapping) {
            for (JsonMappingException.Reference step : mapping.getPath()) {
                String name = !withKeys && step.getFrom() instanceof Map ? "*" : step.getFieldName();
                path.append(name != null ? "." + name : "[" + step.getIndex() + "]");
            }
        }
        // A long path would crowd the cause out of the line.
        if (path.length() > MAX_PATH) {
            path.replace(1, path.length() - MAX_PATH, "..");
        }
        return Text.line("Invalid JSON at " + path + ": " + problem);
    }

    private static Optional<String> syntaxProblem(JsonProcessingException failure) {
        return Failures.find(failure, StreamConstraintsException.class)
                .map(ReadErrors::pastLimit)
                .or(() -> Failures.find(failure, StreamReadException.class).map(ReadErrors::malformed));
    }

    private static String pastLimit(StreamConstraintsException failure) {
        if (failure.getOriginalMessage().contains("nesting depth")) {
            return "the nesting depth passes the limit of " + PayloadMapper.MAX_DEPTH + "; flatten it";
        }
        return failure.getOriginalMessage().startsWith("Number")
                ? "a number passes the limit of " + PayloadMapper.MAX_NUMBER_LENGTH + " digits; send it as text"
                : "a name passes the limit of " + StreamReadConstraints.DEFAULT_MAX_NAME_LEN + " characters";
    }

    private static String malformed(StreamReadException failure) {
        if (failure instanceof InputCoercionException overflow) {
            return Numbers.outOfRange(overflow.getTargetType());
        }
        JsonLocation place = failure.getLocation();
        String where = place == null ? "" : " at line " + place.getLineNr() + ", column " + place.getColumnNr();
        // Jackson has one exception type for these, so only its words tell them apart.
        String words = failure.getOriginalMessage();
        if (words.startsWith("Duplicate field")) {
            return "the key " + words.substring(words.indexOf('\'')) + " is repeated; send it once";
        }
        if (words.startsWith("Invalid UTF-8")) {
            return "the text" + where + " is not UTF-8; send UTF-8, or name the charset in the content type";
        }
        if (words.startsWith("Unexpected end-of-input")) {
            return "the document ends early" + where + "; send all of it";
        }
        if (words.startsWith("Illegal character") || words.startsWith("Illegal unquoted character")) {
            return "there is a control character" + where
                    + "; escape it, or if the body is compressed, name its content-encoding";
        }
        return "the syntax is wrong" + where + "; JSON needs straight double quotes, and has no comments, trailing"
                + " commas, leading zeros, NaN or bare words";
    }

    private static Optional<String> mappingProblem(JsonProcessingException failure, DeserializationConfig config) {
        if (failure instanceof Refusal) {
            return Optional.of(failure.getOriginalMessage());
        }
        if (failure instanceof InvalidTypeIdException unnamed) {
            return Optional.of(SubtypeNames.expected(unnamed.getBaseType(), config));
        }
        if (failure instanceof UnrecognizedPropertyException) {
            return Optional.of(
                    "the type has no such property, and a JsonCustomizer refuses unknown ones; leave it out");
        }
        if (failure instanceof InvalidNullException) {
            return Optional.of("the value is null or missing, which the type does not allow; send one");
        }
        if (failure instanceof MismatchedInputException mismatch
                && mismatch.getTargetType() != null
                && isJacksonsOwn(mismatch)) {
            return Optional.of(mismatch(mismatch, config));
        }
        return Optional.empty();
    }

    /** Those of a constructor or deserializer, which may quote a value. */
    private static String applicationsWords(JsonProcessingException failure) {
        return failure instanceof ValueInstantiationException made && made.getCause() != null
                ? made.getType().getRawClass().getSimpleName() + " refused it: " + Failures.summary(made.getCause())
                : failure.getOriginalMessage();
    }

    private static String mismatch(MismatchedInputException failure, DeserializationConfig config) {
        Class<?> type = failure.getTargetType();
        if (failure.getOriginalMessage().startsWith("Missing")) {
            return "a required value is missing; send it";
        }
        if (type.isPrimitive() && failure.getOriginalMessage().contains("`null` into")) {
            return "a required value is null; send one, or box the type";
        }
        return "expected " + expected(type, config);
    }

    private static String expected(Class<?> type, DeserializationConfig config) {
        Class<?> boxed = Numbers.box(type);
        if (Numbers.handles(type) || Number.class.isAssignableFrom(boxed)) {
            return "a number, written as JSON does: no spaces, plus sign, leading zeros, commas or units";
        }
        if (boxed == Boolean.class) {
            return "true or false";
        }
        if (type == String.class) {
            return "text; put the value in quotes, or change the property's type";
        }
        if (type == byte[].class) {
            return "Base64 text";
        }
        if (type.isEnum()) {
            return "the name of a constant of " + type.getSimpleName() + ", as text";
        }
        if (type.isArray() || Collection.class.isAssignableFrom(type)) {
            return "an array, even for one element";
        }
        boolean object = Map.class.isAssignableFrom(type)
                || (!type.getName().startsWith("java.")
                        && config.introspect(config.constructType(type)).findJsonValueAccessor() == null);
        return (object ? "an object for " : "a valid ") + type.getSimpleName();
    }

    /** An application's own deserializer knows better what it expected. */
    private static boolean isJacksonsOwn(MismatchedInputException failure) {
        return Stream.of(failure.getStackTrace())
                .map(StackTraceElement::getClassName)
                .filter(name -> !name.contains(".databind.exc.") && !name.endsWith(".DeserializationContext"))
                .findFirst()
                .map(name -> name.startsWith("com.fasterxml.jackson."))
                .orElse(true);
    }
}
