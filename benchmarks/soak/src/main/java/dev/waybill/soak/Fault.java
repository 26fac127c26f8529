package dev.waybill.soak;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * One planned fault.
 *
 * @param moment how much of its share of the events is confirmed when it strikes
 * @param consumer whom it strikes, unless that is the broker
 */
record Fault(Kind kind, double moment, Duration length, int consumer) {
    enum Kind {
        CONSUMER_KILLED,
        CONSUMER_PAUSED,
        CONSUMER_CUT_OFF,
        BROKER_KILLED,
        BROKER_PAUSED,
        BROKER_CUT_OFF,
        PARTITION,
        SWITCHOVER,
        FAILOVER;

        /** Those that need only one node. */
        static final List<Kind> BASIC = List.of(
                CONSUMER_KILLED, CONSUMER_PAUSED, CONSUMER_CUT_OFF, BROKER_KILLED, BROKER_PAUSED, BROKER_CUT_OFF);

        boolean strikesBroker() {
            return this != CONSUMER_KILLED && this != CONSUMER_PAUSED && this != CONSUMER_CUT_OFF;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ');
        }
    }

    /** The required kinds and then any of them, shuffled. */
    static List<Fault> plan(List<Kind> required, long seed, int count) {
        Random random = new Random(seed);
        List<Kind> kinds = new ArrayList<>(required);
        while (kinds.size() < count) {
            kinds.add(required.get(random.nextInt(required.size())));
        }
        Collections.shuffle(kinds, random);
        return kinds.stream()
                .map(kind -> new Fault(kind, random.nextDouble(0.3, 0.7), length(kind, random), random.nextInt(2)))
                .toList();
    }

    /** A paused consumer must wake to find that its leases have gone to the other. */
    private static Duration length(Kind kind, Random random) {
        return kind == Kind.CONSUMER_PAUSED
                ? Service.LEASE.plusMillis(random.nextInt(1000, 2000))
                : Duration.ofMillis(random.nextInt(1000, 5000));
    }
}
