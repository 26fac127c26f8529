package dev.waybill.internal.plan;

import dev.waybill.internal.config.Settings;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How patterns that no client has are sent.
 *
 * @param named the patterns and topics that have keys of their own, by their spelling in an environment variable
 * @param others the keys for all patterns
 * @param injected whether the application asks for the bus
 */
public record BusPlan(Map<String, ClientPlan> named, ClientPlan others, boolean injected) {
    /** The settings for a pattern, still under their own name. */
    public ClientPlan of(String pattern, @Nullable String topic) {
        if (named.isEmpty()) {
            return others;
        }
        ClientPlan own = named.get(Settings.variable(pattern));
        return own != null ? own : topic == null ? others : named.getOrDefault(Settings.variable(topic), others);
    }
}
