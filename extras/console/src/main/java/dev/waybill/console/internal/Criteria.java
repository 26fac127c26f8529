package dev.waybill.console.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterFilter;
import dev.waybill.spi.Text;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Which dead letters a call means. A field that is misspelt or blank is refused, since ignoring it would widen a delete.
 *
 * @param most how many can match at most
 */
record Criteria(Predicate<DeadLetter> filter, long most) {
    /** In a query, {@code keys} is repeated, and a blank field is one that was left empty. */
    static Criteria ofQuery(Map<String, List<String>> query) {
        ObjectNode fields = Json.object().put("all", true);
        query.forEach((name, values) -> {
            if (name.equals("keys")) {
                values.forEach(fields.putArray(name)::add);
            } else if (!values.get(0).isBlank()) {
                fields.put(name, values.get(0));
            }
        });
        return of(fields);
    }

    static Criteria of(ObjectNode fields) {
        if (fields.isEmpty()) {
            throw new Problem(400, "Say which dead letters you mean. For all of them, send {\"all\": true}.");
        }
        Predicate<DeadLetter> filter = letter -> true;
        for (Map.Entry<String, JsonNode> field : fields.properties()) {
            filter = filter.and(condition(field.getKey(), field.getValue()));
        }
        return new Criteria(
                filter, fields.has("keys") ? keys(fields.get("keys")).size() : Long.MAX_VALUE);
    }

    private static Predicate<DeadLetter> condition(String name, JsonNode value) {
        return switch (name) {
            case "reason" -> DeadLetterFilter.reason(text(name, value).strip());
            case "exception" -> DeadLetterFilter.exception(text(name, value).strip());
            case "since" -> DeadLetterFilter.since(time(name, value));
            case "until" -> DeadLetterFilter.until(time(name, value));
            case "id" -> DeadLetterFilter.id(text(name, value).strip());
            case "text" -> DeadLetterFilter.text(text(name, value));
            case "keys" -> DeadLetterFilter.keys(keys(value));
            case "all" -> {
                if (!value.booleanValue()) {
                    throw new Problem(400, "'all' can only be true.");
                }
                yield letter -> true;
            }
            default ->
                throw new Problem(
                        400,
                        "'" + Text.line(name)
                                + "' is no filter. There are reason, exception, since, until, id, text, keys and all.");
        };
    }

    private static String text(String name, JsonNode value) {
        if (!(value.isTextual() || value.isIntegralNumber()) || value.asText().isBlank()) {
            throw new Problem(400, "'" + name + "' needs a text that is not blank.");
        }
        return value.asText();
    }

    private static Instant time(String name, JsonNode value) {
        // A space stands for the T in some tools' output, and for a plus sign that a query did not escape.
        String text =
                text(name, value).strip().replaceFirst("^(.{10}) ", "$1T").replaceFirst(" \\+?(\\d\\d:\\d\\d)$", "+$1");
        try {
            return OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            throw new Problem(
                    400,
                    "'" + name + "' needs a time with its zone, such as 2030-01-31T08:00:00Z, not '"
                            + Text.line(value.asText()) + "'.");
        }
    }

    private static Set<String> keys(JsonNode value) {
        if (!value.isArray()) {
            throw new Problem(400, "'keys' needs an array.");
        }
        Set<String> keys = new HashSet<>();
        value.forEach(key -> keys.add(text("keys", key)));
        return keys;
    }
}
