package dev.waybill.bench;

import dev.waybill.bench.Case.Contender;
import dev.waybill.bench.measure.Result;
import dev.waybill.bench.waybill.DispatchBenchmark;
import dev.waybill.tck.app.LogCapture;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The command behind {@code scripts/bench}. */
public final class Bench {
    private static final LogCapture LOG = new LogCapture();

    private Bench() {}

    /** Arguments: {@code --rounds=N}, {@code --only=REGEX} for contenders, {@code --jvm=FLAG}, and regexes of case names. */
    public static void main(String[] arguments) throws Exception {
        LOG.mute();
        java.util.logging.Logger.getLogger("").getHandlers()[0].setLevel(java.util.logging.Level.SEVERE);
        int rounds =
                Integer.parseInt(options(arguments, "--rounds=").findFirst().orElse("3"));
        String only = options(arguments, "--only=").findFirst().orElse(".*");
        List<String> names = Stream.of(arguments)
                .filter(argument -> !argument.startsWith("--"))
                .toList();
        List<Case> cases = Cases.all().stream()
                .filter(job -> names.isEmpty()
                        ? !job.name().equals("smoke")
                        : names.stream().anyMatch(job.name()::matches))
                .toList();
        boolean dispatch = names.isEmpty() || names.stream().anyMatch("dispatch"::matches);
        if (cases.isEmpty() && !dispatch) {
            throw new IllegalArgumentException("No such case. There are dispatch and "
                    + Cases.all().stream().map(Case::name).toList());
        }
        System.out.printf(
                "JDK %s, %d cores, %s, %d rounds%n",
                Runtime.version(), Runtime.getRuntime().availableProcessors(), System.getProperty("os.arch"), rounds);
        for (Case job : cases) {
            System.out.println("\n"
                    + Report.of(
                            job,
                            run(job, rounds, only, options(arguments, "--jvm=").toList())));
        }
        if (dispatch) {
            System.out.println("\n" + DispatchBenchmark.report());
        }
    }

    /** Contenders take turns within each round, so that a change in the machine's load reaches all alike. */
    static Map<String, List<Result>> run(Case job, int rounds, String only, List<String> jvmFlags) throws Exception {
        Map<String, List<Result>> results = new LinkedHashMap<>();
        try (Broker.Running broker = job.broker().start()) {
            for (int round = 0; round < rounds; round++) {
                for (Contender contender : job.contenders()) {
                    if (contender.name().matches(only)) {
                        Result result = new Trial(job, broker, contender).run(jvmFlags);
                        results.computeIfAbsent(contender.name(), name -> new ArrayList<>())
                                .add(result);
                    }
                }
            }
        }
        return results;
    }

    private static Stream<String> options(String[] arguments, String prefix) {
        return Stream.of(arguments)
                .filter(argument -> argument.startsWith(prefix))
                .map(argument -> argument.substring(prefix.length()));
    }
}
