package dev.waybill.payloads;

import static dev.waybill.payloads.Payloads.assertRoundTrip;
import static dev.waybill.payloads.Payloads.problems;
import static dev.waybill.payloads.Payloads.read;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonFormat.Shape;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.waybill.MessageId;
import dev.waybill.support.Logs;
import java.io.InputStream;
import java.net.URI;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Period;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("unused") // Only Jackson looks at these classes.
class TypeChecksTest {
    /** As Lombok's {@code @Value} makes it. */
    public static final class Value {
        private final String id;
        private final boolean isGift;

        public Value(String id, boolean isGift) {
            this.id = id;
            this.isGift = isGift;
        }

        public String getId() {
            return id;
        }

        public boolean isGift() {
            return isGift;
        }
    }

    public static final class Single {
        private final String id;

        public Single(String id) {
            this.id = id;
        }

        public String getId() {
            return id;
        }
    }

    /** Lombok's getter for this field writes {@code email}. */
    public static final class Contact {
        private final String eMail;

        public Contact(String eMail) {
            this.eMail = eMail;
        }

        public String getEMail() {
            return eMail;
        }
    }

    /** Its parameter's name is of no help, as without the compiler's -parameters. */
    public static final class Amount {
        private final long cents;

        public Amount(long arg0) {
            cents = arg0;
        }

        public long getCents() {
            return cents;
        }
    }

    public static class Flag {
        private Boolean isGift;

        public Boolean isGift() {
            return isGift;
        }

        public void setIsGift(Boolean gift) {
            isGift = gift;
        }
    }

    @Test
    void aClassIsMadeByItsOnlyConstructorAndReadsTheNamesThatItWrites() {
        Flag flag = new Flag();
        flag.setIsGift(true);

        assertRoundTrip(new Value("a", true));
        assertRoundTrip(new Single("a"));
        assertRoundTrip(flag);
        assertRoundTrip(new Amount(5));
        assertRoundTrip(new Contact("a@b"));
        assertRoundTrip(new Counts(Map.of(new Sku("a"), 1), Map.of()));
        assertThat(read(Value.class, "{'isGift':true}")).extracting("isGift").isEqualTo(true);
        assertThat(read(Single.class, "'a'")).extracting("id").isEqualTo("a");
    }

    public static class TwoConstructors {
        public final String id;

        public TwoConstructors(String id, int a) {
            this.id = id;
        }

        public TwoConstructors(String id, String b) {
            this.id = id;
        }
    }

    sealed interface Nameless {}

    record Only(String id) implements Nameless {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    interface Unlisted {}

    static class Hidden {
        String id;
    }

    @SuppressWarnings("ClassCanBeStatic")
    public class Inner {
        public String id;
    }

    record Deep(Optional<List<Map<String, Nameless[]>>> all) {}

    record Streaming(InputStream body) {}

    record Keyed(Map<Streaming, String> names) {}

    record KeyedByRecord(Map<Only, String> names) {}

    record ByClass(
            @JsonTypeInfo(use = JsonTypeInfo.Id.MINIMAL_CLASS)
            Object any) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.DEDUCTION)
    sealed interface Alike {}

    record One(String id) implements Alike {}

    record Other(String id) implements Alike {}

    record BadDefault(@JsonProperty(defaultValue = "five") int points) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind", include = JsonTypeInfo.As.EXISTING_PROPERTY)
    sealed interface Invisible {}

    record Kinded(String kind) implements Invisible {}

    record TwoIds(@MessageId String a, @MessageId String b) {}

    record OddId(@MessageId List<String> id) {}

    static Stream<Arguments> unreadable() {
        return Stream.of(
                Arguments.of(TwoConstructors.class, "@JsonCreator"),
                Arguments.of(Nameless.class, "add @JsonTypeInfo(use = SIMPLE_NAME)"),
                Arguments.of(Deep.class, "Nameless is abstract"),
                Arguments.of(Unlisted.class, "@JsonSubTypes"),
                Arguments.of(Hidden.class, "has fields but no properties"),
                Arguments.of(Inner.class, "make it static"),
                Arguments.of(Streaming.class, "InputStream is abstract"),
                Arguments.of(Keyed.class, "key type"),
                Arguments.of(ByClass.class, "would load classes by name"),
                Arguments.of(Alike.class, "same signature"),
                Arguments.of(BadDefault.class, "defaultValue of BadDefault.points"),
                Arguments.of(Invisible.class, "visible = true"),
                Arguments.of(TwoIds.class, "@MessageId on each of"),
                Arguments.of(OddId.class, "String, UUID or whole number"));
    }

    @ParameterizedTest
    @MethodSource("unreadable")
    void aHandlersTypeMustBeReadable(Class<?> type, String fix) {
        assertThat(problems(type, true)).as(type.getName()).anyMatch(problem -> problem.contains(fix));
    }

    public static class Renaming {
        private String text;

        public String getName() {
            return text;
        }

        public void setTitle(String title) {
            text = title;
        }
    }

    public static class Getterless {
        public String id;
        private int cents;

        public void setCents(int cents) {
            this.cents = cents;
        }
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
    sealed interface Twice {}

    record Repeating(String kind) implements Twice {}

    public static class Clashing {
        public String id;

        @JsonUnwrapped
        public Only inner;
    }

    public static class Code {
        public String text;

        @JsonValue
        String value() {
            return text;
        }
    }

    @JsonFormat(shape = Shape.OBJECT)
    enum Described {
        ONE;

        public int getRank() {
            return 1;
        }
    }

    record Zoneless(
            @JsonFormat(pattern = "yyyy-MM-dd HH:mm") Instant at) {}

    record Lossy(@JsonFormat(pattern = "yyyy-MM-dd") List<LocalDateTime> at) {}

    record Contradicting(
            @JsonInclude(Include.NON_DEFAULT) @JsonProperty(defaultValue = "5")
            int points) {}

    public static final class Parsed {
        public final int length;

        public Parsed(String text) {
            length = text.length();
        }
    }

    static Stream<Arguments> unwritable() {
        return Stream.of(
                Arguments.of(Parsed.class, "written as an object but read from a bare value"),
                Arguments.of(Renaming.class, "if it is 'name', give both one name"),
                Arguments.of(Getterless.class, "Getterless.cents is read but never written; add a getter"),
                Arguments.of(Hidden.class, "no properties to write"),
                Arguments.of(Twice.class, "EXISTING_PROPERTY"),
                Arguments.of(Clashing.class, "'id' twice"),
                Arguments.of(Code.class, "DELEGATING"),
                Arguments.of(Described.class, "written as an object"),
                Arguments.of(KeyedByRecord.class, "is a map's key"),
                Arguments.of(Zoneless.class, "Zoneless.at cannot write"),
                Arguments.of(Lossy.class, "Lossy.at cannot be read back"),
                Arguments.of(Contradicting.class, "@JsonInclude(ALWAYS)"));
    }

    @ParameterizedTest
    @MethodSource("unwritable")
    void aClientsTypeMustReadBackWhatItWrites(Class<?> type, String fix) {
        assertThat(problems(type, false)).singleElement().asString().contains(fix);
    }

    public static class OneWay {
        public String id;

        @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
        public String password;

        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        @JsonFormat(pattern = "yyyy")
        public LocalDate year;

        @JsonIgnore
        public InputStream body;

        @JsonSerialize(using = ToStringSerializer.class)
        @JsonDeserialize(as = Only.class)
        public Nameless nameless;

        public void setFormerId(String former) {
            id = former;
        }

        public int getTotal() {
            return 1;
        }
    }

    record Tree(Tree left, List<Tree> rest, JsonNode any, Object more, Locale locale, URI uri, Period period) {}

    record Wrapper(@JsonValue UUID id) {}

    record Sku(@JsonValue String code) {}

    record Counts(Map<Sku, Integer> bySku, Map<UUID, Object> byId) {}

    @ParameterizedTest
    @ValueSource(
            classes = {
                OneWay.class,
                Tree.class,
                Wrapper.class,
                Counts.class,
                NamesTest.Payment.class,
                NamesTest.Parcel.class,
                NamesTest.Open.class,
                MissingValuesTest.Built.class,
                TimesTest.Times.class
            })
    void whatIsSoundOrDeclaredOneWayDeploys(Class<?> type) {
        assertThat(problems(type, true)).isEmpty();
        assertThat(problems(type, false)).isEmpty();
    }

    @Test
    void aTypeThatIsOnlyEverSentOrOnlyEverReadNeedsOnlyThatDirection() {
        try (Logs logs = new Logs()) {
            assertThat(problems(TwoConstructors.class, false)).isEmpty();
            assertThat(logs.lines()).singleElement().asString().contains("WARNING", "TwoConstructors", "@JsonCreator");
        }
        assertThat(problems(Getterless.class, true)).isEmpty();
    }
}
