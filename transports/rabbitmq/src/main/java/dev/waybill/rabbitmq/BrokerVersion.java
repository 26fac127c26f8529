package dev.waybill.rabbitmq;

import com.rabbitmq.client.Connection;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The release of the node at the other end of a connection. */
record BrokerVersion(int major, int minor) {
    private static final Pattern NUMBERS = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");

    /** A broker that does not say counts as 4.0, of which the transport assumes least. */
    static BrokerVersion of(Connection connection) {
        Matcher numbers =
                NUMBERS.matcher(String.valueOf(connection.getServerProperties().get("version")));
        return numbers.find()
                ? new BrokerVersion(Integer.parseInt(numbers.group(1)), Integer.parseInt(numbers.group(2)))
                : new BrokerVersion(4, 0);
    }

    boolean isAtLeast(int otherMajor, int otherMinor) {
        return major > otherMajor || (major == otherMajor && minor >= otherMinor);
    }
}
