package dev.waybill.internal.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyMetadata;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.datatype.jsr310.deser.DurationDeserializer;
import com.fasterxml.jackson.datatype.jsr310.deser.InstantDeserializer;
import com.fasterxml.jackson.datatype.jsr310.deser.LocalDateDeserializer;
import com.fasterxml.jackson.datatype.jsr310.deser.LocalDateTimeDeserializer;
import com.fasterxml.jackson.datatype.jsr310.deser.LocalTimeDeserializer;
import com.fasterxml.jackson.datatype.jsr310.deser.OffsetTimeDeserializer;
import com.fasterxml.jackson.datatype.jsr310.deser.YearDeserializer;
import com.fasterxml.jackson.datatype.jsr310.deser.YearMonthDeserializer;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads dates, times and durations in every spelling that has one meaning. A moment needs a zone, and a number a unit. */
final class Times extends DelegatingDeserializer {
    private static final long serialVersionUID = 1L;
    private static final Set<Class<?>> MOMENTS = Set.of(
            Instant.class,
            OffsetDateTime.class,
            ZonedDateTime.class,
            Date.class,
            Timestamp.class,
            Calendar.class,
            GregorianCalendar.class);

    /** A value of each type, which shows the expected form and tries a pattern out. */
    static final Map<Class<?>, Object> SAMPLES = samples(ZonedDateTime.parse("2026-03-21T15:04:05+01:00"));

    private final Class<?> type;
    private final transient ObjectMapper mapper;
    private final transient TimeFormat format;

    Times(JsonDeserializer<?> standard, Class<?> type, ObjectMapper mapper) {
        this(standard, type, mapper, TimeFormat.NONE);
    }

    private Times(JsonDeserializer<?> standard, Class<?> type, ObjectMapper mapper, TimeFormat format) {
        super(standard);
        this.type = type;
        this.mapper = mapper;
        this.format = format;
    }

    /** As deserializers of a module, so that an application's own take their place, even those of Jackson's classes. */
    static void register(SimpleModule module, ObjectMapper mapper) {
        Map<Class<?>, JsonDeserializer<?>> standard = Map.of(
                Instant.class, InstantDeserializer.INSTANT,
                OffsetDateTime.class, InstantDeserializer.OFFSET_DATE_TIME,
                ZonedDateTime.class, InstantDeserializer.ZONED_DATE_TIME,
                LocalDateTime.class, LocalDateTimeDeserializer.INSTANCE,
                LocalDate.class, LocalDateDeserializer.INSTANCE,
                LocalTime.class, LocalTimeDeserializer.INSTANCE,
                OffsetTime.class, OffsetTimeDeserializer.INSTANCE,
                YearMonth.class, YearMonthDeserializer.INSTANCE,
                Year.class, YearDeserializer.INSTANCE,
                Duration.class, DurationDeserializer.INSTANCE);
        standard.forEach((type, deserializer) -> ReadingRules.add(module, type, new Times(deserializer, type, mapper)));
        MOMENTS.forEach(type -> module.addKeyDeserializer(type, new Key(type)));
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> standard) {
        return new Times(standard, type, mapper, format);
    }

    @Override
    public JsonDeserializer<?> createContextual(DeserializationContext context, @Nullable BeanProperty property)
            throws JsonMappingException {
        JsonFormat.Value declared = findFormatOverrides(context, property, type);
        JavaType javaType = context.constructType(type);
        BeanProperty mended = new Formatted(javaType, TimeFormat.forReading(type, declared, mapper));
        return new Times(
                context.handleSecondaryContextualization(_delegatee, mended, javaType),
                type,
                mapper,
                TimeFormat.of(type, declared, mapper));
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        try {
            Object value = read(parser, context);
            if (value == null && parser.hasToken(JsonToken.END_ARRAY)) {
                throw expected();
            }
            return value;
        } catch (Refusal e) {
            throw e;
        } catch (JsonMappingException | DateTimeException | IllegalArgumentException e) {
            throw (Refusal) expected().initCause(e);
        }
    }

    private Object read(JsonParser parser, DeserializationContext context) throws IOException {
        boolean counted = MOMENTS.contains(type) || type == java.sql.Date.class || type == Duration.class;
        if (parser.hasToken(JsonToken.VALUE_STRING) && !format.patterned()) {
            String text = parser.getText();
            if (type == Instant.class && text.endsWith("Z") && TimeText.isIso(text)) {
                // The usual time of an event, which Jackson would first pass through a regular expression.
                return Instant.parse(text);
            }
            return counted && text.indexOf(':') < 0 && Numbers.isNumber(text)
                    ? fromNumber(new BigDecimal(text), !text.matches("-?\\d+"), context)
                    : fromText(text, parser, context);
        }
        if (!parser.currentToken().isNumeric()) {
            return _delegatee.deserialize(parser, context);
        }
        boolean fraction = parser.hasToken(JsonToken.VALUE_NUMBER_FLOAT);
        // The pattern of a duration names its unit.
        if (counted && !(type == Duration.class && format.patterned())) {
            return fromNumber(parser.getDecimalValue(), fraction, context);
        }
        if (fraction) {
            throw expected();
        }
        return format.unit() == ChronoUnit.DAYS
                ? TimeNumbers.day(parser.getLongValue())
                : _delegatee.deserialize(parser, context);
    }

    private Object fromText(String text, JsonParser parser, DeserializationContext context) throws IOException {
        // The other types have no day, and so only Jackson's spelling.
        boolean dated = MOMENTS.contains(type)
                || type == LocalDate.class
                || type == LocalDateTime.class
                || type == java.sql.Date.class;
        if (!dated) {
            return _delegatee.deserialize(parser, context);
        }
        String iso = TimeText.iso(text);
        if (type != ZonedDateTime.class && MOMENTS.contains(type)) {
            iso = TimeText.withoutRegion(iso);
        }
        if (type == LocalDate.class || type == java.sql.Date.class) {
            iso = TimeText.withoutMidnight(iso);
        }
        if (type == java.sql.Date.class && TimeText.lacksZone(iso)) {
            // Jackson would read the day in UTC, though it is written in the JVM's zone.
            return java.sql.Date.valueOf(LocalDate.parse(iso));
        }
        if (MOMENTS.contains(type) && TimeText.lacksZone(iso)) {
            throw new Refusal(
                    "a moment needs a zone; add Z or an offset such as +01:00, or use LocalDateTime or LocalDate");
        }
        if (TimeFormat.isLegacy(type) && iso.chars().noneMatch(c -> c == ':')) {
            // Jackson would take padded digits for milliseconds, and a blank for null.
            throw expected();
        }
        Object value = iso.equals(text) ? _delegatee.deserialize(parser, context) : delegate(iso, context);
        if (value instanceof Timestamp timestamp && iso.contains(".")) {
            timestamp.setNanos(OffsetDateTime.parse(iso).getNano());
        }
        return value;
    }

    private Object delegate(String text, DeserializationContext context) throws IOException {
        try (JsonParser parser = TextNode.valueOf(text).traverse()) {
            parser.nextToken();
            return _delegatee.deserialize(parser, context);
        }
    }

    private Object fromNumber(BigDecimal number, boolean fraction, DeserializationContext context) throws IOException {
        if (type == Duration.class) {
            return TimeNumbers.duration(number, fraction, format);
        }
        Instant moment = TimeNumbers.moment(number, fraction, type, format);
        if (type == Instant.class) {
            return moment;
        }
        if (type == Timestamp.class) {
            return Timestamp.from(moment);
        }
        if (TimeFormat.isLegacy(type)) {
            Date date = type == java.sql.Date.class ? new java.sql.Date(moment.toEpochMilli()) : Date.from(moment);
            return type.isInstance(date) ? date : context.constructCalendar(date);
        }
        ZonedDateTime zoned = moment.atZone(context.getTimeZone().toZoneId().normalized());
        return type == ZonedDateTime.class ? zoned : zoned.toOffsetDateTime();
    }

    private Refusal expected() {
        if (format.patterned()) {
            return new Refusal("expected a valid " + type.getSimpleName() + " in the pattern that its format declares");
        }
        Object sample = SAMPLES.get(MOMENTS.contains(type) ? OffsetDateTime.class : type);
        return new Refusal("expected ISO-8601 text of a valid " + type.getSimpleName() + ", such as " + sample
                + "; or declare its form with @JsonFormat(pattern = ...)");
    }

    private static Map<Class<?>, Object> samples(ZonedDateTime time) {
        Map<Class<?>, Object> samples = new HashMap<>();
        Stream.of(
                        time,
                        time.toInstant(),
                        time.toOffsetDateTime(),
                        time.toLocalDateTime(),
                        time.toLocalDate(),
                        time.toLocalTime(),
                        time.toOffsetDateTime().toOffsetTime(),
                        YearMonth.from(time),
                        Year.from(time),
                        Duration.ofDays(2),
                        Date.from(time.toInstant()),
                        Timestamp.from(time.toInstant()),
                        java.sql.Date.valueOf(time.toLocalDate()),
                        GregorianCalendar.from(time))
                .forEach(sample -> samples.put(sample.getClass(), sample));
        samples.put(Calendar.class, GregorianCalendar.from(time));
        return Map.copyOf(samples);
    }

    /** A property that has nothing but a format. */
    private static final class Formatted extends BeanProperty.Std {
        private static final long serialVersionUID = 1L;

        private final JsonFormat.Value format;

        Formatted(JavaType type, JsonFormat.Value format) {
            super(PropertyName.NO_NAME, type, null, null, PropertyMetadata.STD_REQUIRED_OR_OPTIONAL);
            this.format = format;
        }

        @Override
        public JsonFormat.Value findPropertyFormat(MapperConfig<?> config, Class<?> baseType) {
            return format;
        }
    }

    /** Reads a map's key as it would a value. */
    private static final class Key extends KeyDeserializer {
        private final Class<?> type;

        Key(Class<?> type) {
            this.type = type;
        }

        @Override
        public Object deserializeKey(String key, DeserializationContext context) throws IOException {
            return context.readTreeAsValue(TextNode.valueOf(key), type);
        }
    }
}
