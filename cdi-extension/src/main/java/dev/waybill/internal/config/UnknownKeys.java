package dev.waybill.internal.config;

import dev.waybill.internal.report.Problems;
import dev.waybill.spi.Text;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Explains each {@code waybill.*} key that nothing reads. */
public final class UnknownKeys {
    /** Why a handler that was written may not have been found. */
    public static final String INVISIBLE_HANDLER = "if it has one, its class is probably no bean: "
            + "give it a scope such as @ApplicationScoped, and its jar a META-INF/beans.xml";

    private static final Logger LOG = System.getLogger(UnknownKeys.class.getName());
    // A properties file's byte order mark joins its first key, read as UTF-8 or as Latin-1.
    private static final Pattern OURS = Pattern.compile("(?is)(\ufeff|\u00ef\u00bb\u00bf)?waybill[._].*");

    private final KnownKeys known;
    private final Problems problems;
    private final Predicate<String> tolerated;
    private final Set<String> shared = Stream.concat(
                    System.getenv().keySet().stream(), System.getProperties().stringPropertyNames().stream())
            .map(KnownKeys::variable)
            .collect(Collectors.toSet());

    UnknownKeys(KnownKeys known, Problems problems, Predicate<String> tolerated) {
        this.known = known;
        this.problems = problems;
        this.tolerated = tolerated;
    }

    void report(Iterable<String> names) {
        Set<String> logged = new HashSet<>();
        for (String name : names) {
            Matcher ours = OURS.matcher(name);
            if (!ours.matches() || known.has(name) || tolerated.test(name)) {
                continue;
            }
            String variable = KnownKeys.variable(name);
            if (ours.group(1) != null) {
                problems.add(
                        Text.line(name.substring(ours.end(1))),
                        "is hidden by the byte order mark that starts its file; save the file as UTF-8 without one");
            } else if (!shared.contains(variable)) {
                problems.add(Text.line(name), explain(name));
            } else if (!known.hasVariable(variable) && logged.add(variable)) {
                // Deployments on one server share these, so the key may be another application's.
                LOG.log(Level.WARNING, Text.line(name) + ": " + explain(name));
            }
        }
    }

    private String explain(String key) {
        String nearest = "; the nearest valid key is " + known.nearest(key);
        return known.nameIn(key, "waybill.queue")
                        .map(name -> "configures the queue '" + Text.line(name) + "', which has no handler; "
                                + INVISIBLE_HANDLER)
                        .or(() -> known.nameIn(key, "waybill.client")
                                .map(name -> "configures '" + Text.line(name) + "', which no @MessageClient sends"))
                        .or(() -> known.nameIn(key, "waybill.transport")
                                .map(name -> "configures '" + Text.line(name) + "', which waybill.transports omits"))
                        .orElse("is unknown")
                + nearest;
    }
}
