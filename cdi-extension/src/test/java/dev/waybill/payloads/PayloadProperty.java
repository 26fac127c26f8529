package dev.waybill.payloads;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.MonthDay;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** A property's declaration, with values that are no finer than its format. */
public record PayloadProperty(String annotations, String type, Function<Random, Object> values) {
    public enum Status {
        PAID,
        Paid,
        @JsonProperty("gone")
        CANCELLED
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
    public sealed interface Payment {}

    public record Card(long cents, Instant at) implements Payment {}

    public record Cash() implements Payment {}

    private static final String SECONDS = "@JsonFormat(shape = Shape.NUMBER)";
    private static final String WHOLE = "@JsonFormat(shape = Shape.NUMBER_INT)";
    private static final String FLOAT = "@JsonFormat(shape = Shape.NUMBER_FLOAT)";
    private static final String TEXT = "@JsonFormat(shape = Shape.STRING)";
    private static final String ARRAY = "@JsonFormat(shape = Shape.ARRAY)";
    private static final String MILLIS =
            "@JsonFormat(shape = Shape.NUMBER, without = Feature.WRITE_DATE_TIMESTAMPS_AS_NANOSECONDS)";
    private static final String SPARSE = "@JsonInclude(JsonInclude.Include.NON_DEFAULT)";

    static final List<PayloadProperty> ALL = Stream.of(
                    of("int", random -> random.nextInt() >> random.nextInt(32), "", TEXT, SPARSE),
                    of("long", random -> random.nextInt(3) * random.nextLong(), "", TEXT, SPARSE),
                    of("byte", random -> (byte) random.nextInt(), "", TEXT),
                    of("char", random -> (char) random.nextInt(0xD000), ""),
                    of("boolean", Random::nextBoolean, "", TEXT, SECONDS, SPARSE),
                    of("double", PayloadProperty::fraction, "", TEXT),
                    of("Float", random -> Float.intBitsToFloat(random.nextInt()), "", TEXT),
                    of("Long", Random::nextLong, "", TEXT, "@JsonAlias(\"other\")"),
                    of("BigInteger", random -> new BigInteger(100, random), "", TEXT),
                    of("BigDecimal", random -> BigDecimal.valueOf(random.nextLong(), random.nextInt(-5, 30)), "", TEXT),
                    of("Object", random -> random.nextDouble() * Math.pow(10, random.nextInt(-300, 300)), ""),
                    of("String", random -> pick(random, "", " 1", "null", "é\n\"", "2026-03-01"), ""),
                    of("UUID", random -> new UUID(random.nextLong(), random.nextLong()), ""),
                    of("double[]", random -> new double[] {fraction(random), fraction(random)}, ""),
                    of("byte[]", random -> new byte[] {(byte) random.nextInt()}, ""),
                    of("OptionalLong", random -> OptionalLong.of(random.nextLong()), ""),
                    of("Status", random -> pick(random, Status.values()), "", TEXT, SECONDS),
                    of("Payment", random -> pick(random, new Card(random.nextLong(), moment(random)), new Cash()), ""),
                    of("Instant", PayloadProperty::moment, "", TEXT, SECONDS, FLOAT, ARRAY),
                    of(
                            "Instant",
                            PayloadProperty::millis,
                            WHOLE,
                            MILLIS,
                            "@JsonFormat(pattern = \"yyyy-MM-dd'T'HH:mm:ss.SSSXXX\", timezone = \"GMT+2\")"),
                    of("OffsetDateTime", random -> moment(random).atOffset(offset(random)), "", TEXT),
                    of("OffsetDateTime", random -> millis(random).atOffset(ZoneOffset.UTC), SECONDS, WHOLE, MILLIS),
                    of(
                            "ZonedDateTime",
                            random -> moment(random)
                                    .atZone(pick(random, offset(random), ZoneId.of("Europe/Paris"), ZoneId.of("UTC"))),
                            "",
                            TEXT),
                    of("ZonedDateTime", random -> millis(random).atZone(ZoneOffset.UTC), SECONDS, WHOLE, MILLIS),
                    of("LocalDateTime", random -> local(moment(random)), "", SECONDS, ARRAY),
                    of(
                            "LocalDateTime",
                            random -> local(millis(random)),
                            WHOLE,
                            MILLIS,
                            "@JsonFormat(pattern = \"dd/MM/yyyy HH:mm:ss.SSS 'yy'\")"),
                    of(
                            "LocalDate",
                            random -> local(moment(random)).toLocalDate(),
                            "",
                            SECONDS,
                            WHOLE,
                            ARRAY,
                            "@JsonFormat(pattern = \"yyyyMMdd\")",
                            "@JsonFormat(shape = Shape.STRING, pattern = \"yyyy-MM-dd\")"),
                    of("LocalTime", random -> local(millis(random)).toLocalTime(), "", SECONDS, WHOLE, MILLIS),
                    of(
                            "OffsetTime",
                            random -> millis(random).atOffset(offset(random)).toOffsetTime(),
                            "",
                            SECONDS,
                            WHOLE),
                    of(
                            "YearMonth",
                            random -> YearMonth.from(local(moment(random))),
                            "",
                            ARRAY,
                            "@JsonFormat(pattern = \"MM/yyyy\")"),
                    of("Year", random -> Year.from(local(moment(random))), "", SECONDS),
                    of("MonthDay", random -> MonthDay.from(local(moment(random))), ""),
                    of("Period", random -> Period.ofDays(random.nextInt()), ""),
                    of(
                            "Duration",
                            random -> Duration.ofNanos(random.nextLong() >> random.nextInt(64)),
                            "",
                            SECONDS,
                            FLOAT),
                    of("Duration", random -> Duration.ofMillis(random.nextInt()), WHOLE, MILLIS),
                    of(
                            "Duration",
                            random -> Duration.ofMinutes(random.nextInt()),
                            "@JsonFormat(shape = Shape.NUMBER, pattern = \"MINUTES\")"),
                    of(
                            "Date",
                            random -> Date.from(millis(random)),
                            "",
                            TEXT,
                            SECONDS,
                            WHOLE,
                            "@JsonFormat(pattern = \"yyyy-MM-dd HH:mm:ss.SSS\")"),
                    of("java.sql.Timestamp", random -> Timestamp.from(millis(random)), "", SECONDS),
                    of(
                            "java.sql.Date",
                            random ->
                                    java.sql.Date.valueOf(local(moment(random)).toLocalDate()),
                            "",
                            SECONDS))
            .flatMap(Function.identity())
            .toList();

    static PayloadProperty pick(Random random) {
        return ALL.get(random.nextInt(ALL.size()));
    }

    PayloadProperty inContainer(Random random) {
        if (Character.isLowerCase(type.charAt(0)) && !type.contains(".")) {
            return this;
        }
        // Only one property of a class may have the alias.
        String kept = annotations.replace("other", "another");
        return switch (random.nextInt(4)) {
            case 0 -> new PayloadProperty(kept, "List<" + type + ">", values.andThen(List::of));
            case 1 -> new PayloadProperty(kept, "Optional<" + type + ">", values.andThen(Optional::of));
            case 2 ->
                new PayloadProperty(
                        kept, "Map<String, " + type + ">", values.andThen(value -> Map.of("Some_Key", value)));
            default ->
                new PayloadProperty(
                        kept,
                        type,
                        any -> any.nextBoolean() && !type.startsWith("Optional") ? null : values.apply(any));
        };
    }

    private static Stream<PayloadProperty> of(String type, Function<Random, Object> values, String... annotations) {
        return Stream.of(annotations).map(annotation -> new PayloadProperty(annotation, type, values));
    }

    @SafeVarargs
    private static <T> T pick(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static double fraction(Random random) {
        return pick(
                random, Double.longBitsToDouble(random.nextLong()), -0.0, Double.NaN, Double.POSITIVE_INFINITY, 0.1);
    }

    /** Of every magnitude from 1906 to 9999, since the rules for numbers count digits. */
    private static Instant moment(Random random) {
        long seconds = random.nextLong(-2_000_000_000L, 253_000_000_000L) >> pick(random, 0, 7, 7, random.nextInt(40));
        return Instant.ofEpochSecond(seconds, pick(random, 0, 500_000_000, random.nextInt(1_000_000_000)));
    }

    private static Instant millis(Random random) {
        return moment(random).truncatedTo(ChronoUnit.MILLIS);
    }

    private static LocalDateTime local(Instant moment) {
        return LocalDateTime.ofInstant(moment, ZoneOffset.UTC);
    }

    private static ZoneOffset offset(Random random) {
        return ZoneOffset.ofTotalSeconds(900 * random.nextInt(-48, 49));
    }
}
