package dev.waybill.soak;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * What one run does.
 *
 * @param patience how long nothing may move before that is a stall, or what is missing is lost
 */
record Settings(Target target, int events, int faults, long seed, Mode mode, Duration patience) {
    private static final int LEAST_EVENTS_PER_FAULT = 3000;
    private static final int MOST_EVENTS = 100_000_000;

    Settings {
        int kinds = target.faults().size();
        if (faults < kinds) {
            throw new IllegalArgumentException(
                    "--faults is " + faults + ", but " + target + " needs " + kinds + " to have each kind");
        }
        long least = (long) faults * LEAST_EVENTS_PER_FAULT;
        if (events < least || events > MOST_EVENTS) {
            throw new IllegalArgumentException(
                    "--events is " + events + ", but " + faults + " faults need " + least + " to " + MOST_EVENTS);
        }
    }

    /** The events between one fault and the next. */
    int share() {
        return events / (faults + 1);
    }

    /** Small beside a share, so that most of a backlog is at the broker. */
    int prefetch() {
        return Math.min(1000, share() / 40);
    }

    /** Where the run leaves its ledger and logs. */
    Path directory() {
        return Path.of("target", "runs", target + (mode == Mode.PLAIN ? "" : "-" + mode));
    }

    Ledger openLedger() {
        return new Ledger(directory().resolve("ledger"), events);
    }

    /** As one argument of a child process. */
    String encode() {
        return target + " " + events + " " + faults + " " + seed + " " + mode.name() + " " + patience;
    }

    static Settings decode(String encoded) {
        List<String> words = List.of(encoded.split(" "));
        return new Settings(
                Target.named(words.get(0)),
                Integer.parseInt(words.get(1)),
                Integer.parseInt(words.get(2)),
                Long.parseLong(words.get(3)),
                Mode.valueOf(words.get(4)),
                Duration.parse(words.get(5)));
    }
}
