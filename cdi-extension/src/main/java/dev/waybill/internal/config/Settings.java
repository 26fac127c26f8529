package dev.waybill.internal.config;

import dev.waybill.TransportUnavailableException;
import dev.waybill.internal.report.Problems;
import dev.waybill.spi.Text;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.ConfigValue;
import org.jspecify.annotations.Nullable;

/** Looks keys up by name, reports bad values, and remembers which keys were asked for. */
public final class Settings {
    private static final Pattern SECRET = Pattern.compile(".*(password|token|\\.url)");

    private static final Pattern ROTATING = Pattern.compile(".*(username|password|token|\\.url|-store)");

    private final Config config;
    private final Problems problems;
    private final KnownKeys known;

    /** Every queue and client asks for the same unnamed keys. */
    private final Map<String, Optional<ConfigValue>> found = new ConcurrentHashMap<>();

    private final Set<String> overridden = new HashSet<>();
    /** Set in a later reading, which takes all but the rotating keys from it. */
    private final @Nullable Settings deployed;

    private boolean partial;

    public Settings(Config config, Problems problems) {
        this(config, problems, null);
    }

    private Settings(Config config, Problems problems, @Nullable Settings deployed) {
        this.deployed = deployed;
        this.config = config;
        this.problems = problems;
        this.known = new KnownKeys(problems);
    }

    /** The keys directly under {@code waybill.}. */
    public Section root() {
        return new Section(this, "waybill", List.of(), true);
    }

    /** The keys of one named thing, or of the unnamed one, with no fallback. */
    public Section own(String prefix, @Nullable String name) {
        return new Section(this, prefix, name == null ? List.of() : List.of(name), name == null);
    }

    /** The keys that these names share, falling back to those for all names. */
    public Section inheriting(String prefix, List<String> names) {
        return new Section(this, prefix, names, true);
    }

    /** The keys of a pattern, falling back to those of its topic, and then to those for all names. */
    public Section ofPattern(String prefix, String pattern, String topic) {
        return new Section(this, prefix, Stream.of(pattern, topic).distinct().toList(), true, true);
    }

    /**
     * The names that have a key under the prefix, which must be one that was read for all names. Those that are equal as
     * environment variables are one, under that spelling.
     */
    public Map<String, String> namesUnder(String prefix) {
        Map<String, String> names = new HashMap<>();
        for (String key : config.getPropertyNames()) {
            known.nameInAnySpelling(key, prefix)
                    .ifPresent(name -> names.merge(variable(name), name, (a, b) -> a.equals(variable(a)) ? b : a));
        }
        return names;
    }

    /** A name as it is spelled in an environment variable. */
    public static String variable(String name) {
        return KnownKeys.variable(name);
    }

    /** Gives a key this value, whatever the configuration says. */
    public void override(String key, String value) {
        overridden.add(key);
        found.put(key, value.isEmpty() ? Optional.empty() : Optional.of(new Given(key, value, "the test kit")));
    }

    /** Lets unknown keys pass, for a test that deploys only a part of its application. */
    public void tolerateUnknown() {
        partial = true;
    }

    /** Reports keys that nobody asked for, unless they are tolerated. Call it last. */
    public void reportUnknown(Predicate<String> tolerated) {
        new UnknownKeys(known, problems, tolerated.or(key -> partial)).report(config.getPropertyNames());
    }

    /** Reports a key with its value, unless that may be secret, and where it was set. */
    public void reject(String key, String problem) {
        ConfigValue value = lookUp(key);
        if (value == null) {
            report(key, problem);
            return;
        }
        String shown = SECRET.matcher(key).matches() ? "the value" : Text.setting(value.getValue());
        String source = value.getSourceName() == null ? "" : " (set in " + value.getSourceName() + ")";
        report(key, shown + " " + problem + source);
    }

    Settings reread() {
        return new Settings(config, new Problems(), deployed == null ? this : deployed);
    }

    private void report(String key, String problem) {
        if (deployed != null) {
            throw new TransportUnavailableException(key + ": " + problem);
        }
        problems.add(key, problem);
    }

    boolean isSet(String key) {
        return lookUp(key) != null;
    }

    <T> Optional<T> read(String key, String owner, Function<String, T> parser) {
        known.add(key, owner);
        ConfigValue value = lookUp(key);
        try {
            return value == null ? Optional.empty() : Optional.of(parser.apply(value.getValue()));
        } catch (IllegalArgumentException e) {
            reject(key, String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    private @Nullable ConfigValue lookUp(String key) {
        if (deployed != null
                && (deployed.overridden.contains(key) || !ROTATING.matcher(key).matches())) {
            return deployed.lookUp(key);
        }
        return found.computeIfAbsent(key, absent -> Optional.ofNullable(ask(key)))
                .orElse(null);
    }

    private @Nullable ConfigValue ask(String key) {
        String unexpanded = "holds a ${...} expression that cannot be expanded; define what it names, or escape it";
        try {
            ConfigValue value = config.getConfigValue(key);
            if (value.getValue() == null
                    && value.getRawValue() != null
                    && value.getRawValue().contains("${")) {
                report(key, unexpanded);
            }
            if (value.getValue() == null || value.getValue().isBlank()) {
                return null;
            }
            return SECRET.matcher(key).matches()
                    ? new Given(key, Secrets.asTyped(value, config), value.getSourceName())
                    : value;
        } catch (NoSuchElementException | IllegalArgumentException e) {
            report(key, unexpanded);
            return null;
        }
    }

    private record Given(String getName, String getValue, String getSourceName) implements ConfigValue {
        @Override
        public String getRawValue() {
            return getValue;
        }

        @Override
        public int getSourceOrdinal() {
            return Integer.MAX_VALUE;
        }
    }
}
