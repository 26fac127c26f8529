package dev.waybill.bench.measure;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What one trial measured.
 *
 * @param total all the messages that it moved, warm-up included
 * @param extra a further figure, whose meaning the case gives
 */
public record Result(double perSecond, double cpuMicros, long total, double extra) {
    private static final String MARK = "RESULT ";

    public void print() {
        System.out.println(MARK + perSecond + " " + cpuMicros + " " + total + " " + extra + " .");
    }

    public static Optional<Result> in(String output) {
        Matcher line = Pattern.compile(MARK + "(\\S+) (\\S+) (\\S+) (\\S+) \\.").matcher(output);
        return line.find()
                ? Optional.of(new Result(
                        Double.parseDouble(line.group(1)),
                        Double.parseDouble(line.group(2)),
                        Long.parseLong(line.group(3)),
                        Double.parseDouble(line.group(4))))
                : Optional.empty();
    }
}
