package dev.waybill.nats;

import dev.waybill.MessagingException;
import dev.waybill.spi.Text;
import java.util.Arrays;
import java.util.regex.Pattern;

/** The faults of older servers. */
final class ServerVersions {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

    private ServerVersions() {}

    /**
     * Refuses the servers that purge unhandled events from an interest stream as they start. Before 2.9.16 the purge can
     * pass over a group that has yet to acknowledge anything, and before 2.9.15 it also forgets what was delivered and
     * unsettled.
     */
    static void refuseIfLossy(String version) {
        if (isBefore(version, 2, 9, 16)) {
            throw new MessagingException("NATS " + Text.line(version) + " can lose confirmed events when it restarts; "
                    + "upgrade it to 2.9.16 or later, or to accept that, set require-persistence=false");
        }
    }

    /** Whether a redelivery that exceeds a pull's bytes waits for another lease, and not for a larger pull. */
    static boolean losesOversizedRedeliveries(String version) {
        return isBefore(version, 2, 10, 18);
    }

    private static boolean isBefore(String version, int... release) {
        int[] numbers = NUMBER.matcher(version)
                .results()
                .limit(3)
                .mapToInt(number -> Integer.parseInt(number.group()))
                .toArray();
        return Arrays.compare(numbers, release) < 0;
    }
}
