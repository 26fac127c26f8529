package dev.waybill.nats;

import static java.util.Objects.requireNonNull;

import dev.waybill.spi.ReplyAddress;
import dev.waybill.spi.TransportSettings;
import io.nats.client.Message;
import io.nats.client.support.JsonParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which subjects a reply may go to, and which messages count as one. */
final class ReplySubjects {
    private static final int LONGEST_SUBJECT = 1024;
    private static final Set<String> ACK_FIELDS =
            Set.of("stream", "seq", "domain", "duplicate", "error", "val", "batch", "count");

    private static final String DEFAULT_INBOX = "_INBOX";
    private static final Pattern PREFIX = Pattern.compile("(?!\\$)[!-~&&[^.*>]]+(\\.[!-~&&[^.*>]]+)*");

    private final String inboxPrefix;
    private final List<String> starts = new ArrayList<>(List.of(DEFAULT_INBOX, "_R_."));

    /** {@code others} are the inbox prefixes of callers. */
    ReplySubjects(String inboxPrefix, List<String> others) {
        this.inboxPrefix = inboxPrefix;
        starts.add(inboxPrefix + ".");
        others.forEach(prefix -> starts.add(prefix + "."));
    }

    static ReplySubjects of(TransportSettings settings) {
        String own = settings.text("inbox-prefix").orElse(DEFAULT_INBOX);
        List<String> others = settings.text("reply-prefixes").stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(String::strip)
                .toList();
        String form = " such as _INBOX_billing, with no wildcard, no dot at the end and no $ at the start";
        if (!PREFIX.matcher(own).matches()) {
            settings.reject("inbox-prefix", "must be a subject" + form);
        }
        if (!others.stream().allMatch(PREFIX.asMatchPredicate())) {
            settings.reject("reply-prefixes", "must list subjects" + form);
        }
        return new ReplySubjects(own, others);
    }

    /** What this client's own inboxes start with. */
    String inboxPrefix() {
        return inboxPrefix;
    }

    /** Whether it is a client's inbox, or the server's stand-in for one in another account. No pattern may be either. */
    boolean isInbox(String subject) {
        for (String start : starts) {
            if (subject.startsWith(start)) {
                return true;
            }
        }
        return false;
    }

    /** Null unless the subject is an inbox, since a caller could otherwise publish anywhere with this user's rights. */
    @Nullable
    ReplyAddress address(@Nullable String subject) {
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
