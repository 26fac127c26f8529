package dev.waybill.internal.config;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The keys {@code <prefix>.<name>.<key>} of some names, and perhaps {@code <prefix>.<key>} behind them. */
public final class Section {
    private final Settings settings;
    private final String prefix;
    private final List<String> names;
    private final boolean useUnnamed;
    /** Whether the first name that has a key wins, and the names need not agree. */
    private final boolean layered;

    Section(Settings settings, String prefix, List<String> names, boolean useUnnamed) {
        this(settings, prefix, names, useUnnamed, false);
    }

    Section(Settings settings, String prefix, List<String> names, boolean useUnnamed, boolean layered) {
        this.layered = layered;
        this.settings = settings;
        this.prefix = prefix;
        this.names = names;
        this.useUnnamed = useUnnamed;
    }

    /** Empty if the key is unset, or is malformed and was reported. */
    public <T> Optional<T> get(String key, Function<String, T> parser) {
        T found = null;
        String foundAt = null;
        for (String name : names) {
            String named = prefix + "." + name + "." + key;
            T value = settings.read(named, prefix + "." + name, parser).orElse(null);
            if (found == null) {
                found = value;
                foundAt = named;
            } else if (!layered && value != null && !value.equals(found)) {
                settings.reject(named, "differs from " + foundAt + ", whose address it shares; set both alike, or one");
            }
        }
        Optional<T> unnamed = useUnnamed ? settings.read(prefix + "." + key, prefix, parser) : Optional.empty();
        return found != null ? Optional.of(found) : unnamed;
    }

    /** These keys with today's credentials and stores. A mistake in those is thrown. */
    public Section reread() {
        return new Section(settings.reread(), prefix, names, useUnnamed, layered);
    }

    public boolean isSet(String key) {
        return candidates(key).anyMatch(settings::isSet);
    }

    /** The full key that gives the value, or the most specific one that could. */
    public String fullKey(String key) {
        return candidates(key)
                .filter(settings::isSet)
                .findFirst()
                .or(() -> candidates(key).findFirst())
                .orElseThrow();
    }

    public void reject(String key, String problem) {
        settings.reject(fullKey(key), problem);
    }

    private Stream<String> candidates(String key) {
        Stream<String> named = names.stream().map(name -> prefix + "." + name + "." + key);
        return useUnnamed ? Stream.concat(named, Stream.of(prefix + "." + key)) : named;
    }
}
