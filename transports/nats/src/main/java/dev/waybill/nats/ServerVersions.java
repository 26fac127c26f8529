package dev.waybill.nats;

import dev.waybill.MessagingException;
import dev.waybill.spi.Text;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * Refuses the servers that purge unhandled events from an interest stream as they start. Before 2.9.16 the purge can pass
 * over a group that has yet to acknowledge anything, and before 2.9.15 it also forgets what was delivered and unsettled.
 */
final class ServerVersions {
    private static final int[] OLDEST_SAFE = {2, 9, 16};
    private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

    private ServerVersions() {}

    static void refuseIfLossy(String version) {
        int[] numbers = NUMBER.matcher(version)
                .results()
                .limit(3)
                .mapToInt(number -> Integer.parseInt(number.group()))
                .toArray();
        if (Arrays.compare(numbers, OLDEST_SAFE) < 0) {
            throw new MessagingException("NATS " + Text.line(version) + " can lose confirmed events when it restarts; "
                    + "upgrade it to 2.9.16 or later, or to accept that, set require-persistence=false");
        }
    }
}
