package dev.waybill.nats;

import dev.waybill.spi.QueueSpec;

/**
 * The streams and subjects of one group's queue. No pattern has a {@code ~}, {@code @} or {@code $}, so none collide.
 *
 * @param events the stream that the group's consumer reads
 * @param queue one word that tells the queue from the group's others
 */
record Names(String group, String events, String queue) {
    private static final String ROOT = "$WAYBILL.";

    static Names of(QueueSpec spec) {
        String address = spec.address();
        return address == null ? of(spec.group(), spec.pattern()) : new Names(spec.group(), address, "@" + address);
    }

    static Names of(String group, String pattern) {
        return new Names(group, events(pattern), pattern.replace('.', '~'));
    }

    /** The stream that Waybill makes for a pattern. */
    static String events(String pattern) {
        return "waybill~" + pattern.replace('.', '~');
    }

    /** What an event stream listens to while it has no consumer. */
    String placeholder() {
        return ROOT + "new." + events;
    }

    Store dead() {
        return ofQueue("dead");
    }

    /** The bodies of the dead letters that would not fit one message. */
    Store bodies() {
        return ofQueue("bodies");
    }

    Store replays() {
        return ofGroup("replays");
    }

    Store attempts() {
        return ofGroup("attempts");
    }

    /** Events that wait for long, on a subject for each time at which they are next looked at. */
    Store delays() {
        return ofGroup("delays");
    }

    /** Who owns each ordered queue. */
    Store owners() {
        return ofGroup("owners");
    }

    private Store ofQueue(String kind) {
        String subject = ROOT + kind + "." + group + "." + queue;
        return new Store("waybill-" + kind + "~" + group + "~" + queue, subject, subject);
    }

    private Store ofGroup(String kind) {
        String root = ROOT + kind + "." + group + ".";
        return new Store("waybill-" + kind + "~" + group, root + ">", root + queue + ".");
    }

    /**
     * One of Waybill's own streams.
     *
     * @param captures all that the stream listens to
     * @param subject this queue's subject, or the start of its subjects in a stream that the group's queues share
     */
    record Store(String stream, String captures, String subject) {}
}
