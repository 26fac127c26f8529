package dev.waybill.nats;

import static java.util.Objects.requireNonNull;

import dev.waybill.spi.ReplyAddress;
import io.nats.client.Message;
import io.nats.client.support.JsonParser;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which subjects a reply may go to, and which messages count as one. */
final class ReplySubjects {
    private static final int LONGEST_SUBJECT = 1024;
    private static final Set<String> ACK_FIELDS =
            Set.of("stream", "seq", "domain", "duplicate", "error", "val", "batch", "count");

    private ReplySubjects() {}

    /** Whether it is a client's inbox, or the server's stand-in for one in another account. No pattern may be either. */
    static boolean isInbox(String subject) {
        return subject.startsWith("_INBOX") || subject.startsWith("_R_.");
    }

    /** Null unless the subject is an inbox, since a caller could otherwise publish anywhere with this user's rights. */
    static @Nullable ReplyAddress address(@Nullable String subject) {
        if (subject == null || !isInbox(subject) || subject.length() > LONGEST_SUBJECT) {
            return null;
        }
        for (int i = 0; i < subject.length(); i++) {
            char c = subject.charAt(i);
            if (c <= ' ' || c > '~' || c == '*' || c == '>') {
                return null;
            }
        }
        return new ReplyAddress(subject, null);
    }

    /** Whether it comes from a stream that captured the request. Waybill's own replies always have headers. */
    static boolean isPublishAck(Message reply) {
        byte[] body = reply.getData();
        if (reply.hasHeaders() || !(startsWith(body, "{\"stream\":") || startsWith(body, "{\"error\":"))) {
            return false;
        }
        try {
            Set<String> fields = requireNonNull(JsonParser.parse(body).map).keySet();
            return fields.contains("stream") && fields.contains("seq") && ACK_FIELDS.containsAll(fields);
        } catch (IOException notJson) {
            return false;
        }
    }

    static boolean startsWith(byte[] body, String ascii) {
        boolean same = body.length >= ascii.length();
        for (int i = 0; same && i < ascii.length(); i++) {
            same = body[i] == ascii.charAt(i);
        }
        return same;
    }
}
