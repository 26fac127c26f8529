package dev.waybill.redis;

import dev.waybill.spi.QueueSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The keys of one group's queue. They share the stream's hash slot, so that one script may use them all. */
record QueueKeys(String group, String stream, String prefix) {
    /** The index of the shared stream in a script's KEYS. */
    static final int STREAM = 1;
    /** The index of the group's own stream of retries and replays. */
    static final int RETRIES = 2;

    private static final Pattern HASH_TAG = Pattern.compile("[^{]*\\{[^}]+}.*", Pattern.DOTALL);

    static QueueKeys of(String group, String pattern) {
        String stream = stream(pattern);
        return new QueueKeys(group, stream, stream);
    }

    static QueueKeys of(QueueSpec queue) {
        String address = queue.address();
        if (address == null) {
            return of(queue.group(), queue.pattern());
        }
        String tagged = HASH_TAG.matcher(address).matches() ? address : "{" + address + "}";
        return new QueueKeys(queue.group(), address, "waybill:adopted:" + tagged);
    }

    static String stream(String pattern) {
        return "waybill:{" + pattern + "}";
    }

    static String groups(String prefix) {
        return prefix + ":groups";
    }

    String dead() {
        return prefix + ":dead:" + group;
    }

    /** A call as by {@link #script}, also with the key that holds the name of the queue's owner. */
    Command ownersScript(Script script) {
        return script(script, prefix + ":owner:" + group);
    }

    /** A call of the script with this queue's keys, and the group as its first argument. */
    Command script(Script script, String... more) {
        List<String> all = new ArrayList<>(
                List.of(stream, prefix + ":retry:" + group, prefix + ":due:" + group, dead(), groups(prefix)));
        all.addAll(List.of(more));
        return Command.running(script, all).add(group);
    }
}
