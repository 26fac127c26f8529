package dev.waybill.soak;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The command behind {@code scripts/soak}. */
public final class Soak {
    /** Far longer than any lease, election or late retry, so that what is still missing is lost. */
    static final Duration PATIENCE = Duration.ofSeconds(200);

    private Soak() {}

    /** Exits with 1 after a loss, a stall or an event out of order, and with 2 if the arguments are wrong. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        List<Settings> runs;
        try {
            runs = parse(arguments);
        } catch (IllegalArgumentException e) {
            System.err.println("soak: " + e.getMessage());
            System.exit(2);
            return;
        }
        Logger.getLogger("").setLevel(Level.WARNING);
        Settings first = runs.get(0);
        System.out.printf(
                "--seed=%d --events=%d --faults=%d, on JDK %s with %d cores%n%n",
                first.seed(),
                first.events(),
                first.faults(),
                Runtime.version(),
                Runtime.getRuntime().availableProcessors());
        List<Outcome> outcomes = new ArrayList<>();
        for (Settings settings : runs) {
            Outcome outcome = Run.of(settings);
            System.out.println(Report.details(outcome));
            outcomes.add(outcome);
        }
        System.out.print(Report.summary(outcomes));
        System.exit(outcomes.stream().allMatch(Outcome::passed) ? 0 : 1);
    }

    static List<Settings> parse(String... arguments) {
        int events = 1_000_000;
        int faults = 9;
        long seed = ThreadLocalRandom.current().nextInt(1_000_000);
        Mode mode = Mode.PLAIN;
        List<Target> targets = new ArrayList<>();
        for (String argument : arguments) {
            if (argument.matches("--events=\\d{1,9}")) {
                events = (int) value(argument);
            } else if (argument.matches("--faults=\\d{1,9}")) {
                faults = (int) value(argument);
            } else if (argument.matches("--seed=-?\\d{1,18}")) {
                seed = value(argument);
            } else if (argument.matches("--(ack-first|ordered|order-off)")) {
                mode = Mode.valueOf(
                        argument.substring(2).toUpperCase(Locale.ROOT).replace('-', '_'));
            } else if (argument.startsWith("-")) {
                throw new IllegalArgumentException(
                        "'" + argument + "' is none of --no-build, --events=N, --faults=N, --seed=N, --ordered,"
                                + " --order-off and --ack-first");
            } else {
                targets.add(Target.named(argument));
            }
        }
        List<Settings> runs = new ArrayList<>();
        for (Target target : targets.isEmpty() ? List.of(Target.values()) : targets) {
            runs.add(new Settings(target, events, faults, seed, mode, PATIENCE));
        }
        return runs;
    }

    private static long value(String option) {
        return Long.parseLong(option.substring(option.indexOf('=') + 1));
    }
}
