package dev.waybill.internal.plan;

import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.contract.Names;
import dev.waybill.spi.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a queue's keys say about the messages of senders that do not know Waybill.
 *
 * @param routingKeys the pattern whose handler takes each further key; {@code *} stands for all others
 * @param idHeader the header that identifies a message with no id
 * @param cloudEventData whether a handler gets a CloudEvent's data even if its type could hold the envelope
 */
public record ForeignMessages(
        Map<String, String> routingKeys, @Nullable String idHeader, boolean cloudEventData) {
    private static final String ANY = "*";

    /** The values of a queue's {@code cloudevents} key. */
    private enum CloudEvents {
        AUTO,
        DATA
    }

    /** {@code own} gives the keys of one pattern, since patterns that share a queue each list their routing keys. */
    static ForeignMessages read(Section keys, List<String> patterns, Function<List<String>, Section> own) {
        Map<String, String> routingKeys = new HashMap<>();
        // Read, so that the key for all queues is not reported as unknown.
        var unused = own.apply(List.of()).get("routing-keys", Values::list);
        for (String pattern : patterns) {
            Section section = own.apply(List.of(pattern));
            for (String key : section.get("routing-keys", Values::list).orElse(List.of())) {
                String other = patterns.contains(key) ? key : routingKeys.putIfAbsent(key, pattern);
                if (other != null && !other.equals(pattern)) {
                    section.reject(
                            "routing-keys",
                            "lists '" + Text.line(key) + "', which " + other + " takes too; give each key one pattern");
                } else if (!key.equals(ANY) && key.matches("(.*\\.)?[*#>](\\..*)?")) {
                    section.reject("routing-keys", "has a wildcard; list exact keys, or * alone for all");
                }
            }
        }
        Optional<String> idHeader = keys.get("id-header", Values::text);
        idHeader.flatMap(Names::checkHeader).ifPresent(problem -> keys.reject("id-header", "is wrong: " + problem));
        return new ForeignMessages(
                Map.copyOf(routingKeys),
                idHeader.orElse(null),
                keys.get("cloudevents", Values.keyword(CloudEvents.class)).orElse(CloudEvents.AUTO)
                        == CloudEvents.DATA);
    }

    /** The pattern that takes a routing key, or else the key itself. */
    public String patternOf(String routingKey) {
        return routingKeys.getOrDefault(routingKey, routingKeys.getOrDefault(ANY, routingKey));
    }
}
