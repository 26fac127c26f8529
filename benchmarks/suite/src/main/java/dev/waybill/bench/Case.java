package dev.waybill.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * One kind of work, and who does it. Ratios compare the first contender with each other.
 *
 * @param extra what the results' further figure means, or empty
 */
record Case(String name, Broker broker, String extra, List<Contender> contenders) {
    /**
     * One way to do the work.
     *
     * @param launch the JVM's arguments, after the parameters
     * @param work what the harness must prepare and check: a backlog, a queue to publish to, or requests
     */
    record Contender(String name, Work work, Map<String, Object> parameters, Launch launch) {
        int number(String key, int fallback) {
            return (Integer) parameters.getOrDefault(key, fallback);
        }
    }

    enum Work {
        BACKLOG,
        PUBLISH,
        REQUEST,
        SELF_CONTAINED
    }

    interface Launch {
        List<String> arguments(Path scratch) throws IOException;
    }
}
