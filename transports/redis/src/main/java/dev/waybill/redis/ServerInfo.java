package dev.waybill.redis;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;

/** The fields of a reply to INFO. */
final class ServerInfo {
    private final Map<String, String> fields = new HashMap<>();

    /** It has no fields if the server has disabled the command, or forbids it to this user. */
    ServerInfo(Command info) {
        if (!info.isRefusedForGood()) {
            Replies.text(info.reply()).lines().forEach(line -> {
                int colon = line.indexOf(':');
                if (colon > 0) {
                    fields.put(line.substring(0, colon), line.substring(colon + 1));
                }
            });
        }
    }

    /** Empty if there is no such field. */
    String text(String field) {
        return requireNonNullElse(fields.get(field), "");
    }

    long number(String field) {
        return Long.parseLong(text(field));
    }

    boolean isOn(String field) {
        return text(field).equals("1");
    }

    /** Whether the server keeps an append-only file, and says how far it has written it. */
    boolean showsFileProgress() {
        return isOn("aof_enabled") && fields.containsKey("aof_buffer_length") && fields.containsKey("aof_current_size");
    }
}
