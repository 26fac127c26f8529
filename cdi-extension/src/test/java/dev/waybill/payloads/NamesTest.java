package dev.waybill.payloads;

import static dev.waybill.payloads.Payloads.read;
import static dev.waybill.payloads.Payloads.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import dev.waybill.JsonCustomizer;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
    record Order(String id, String item) {}

    record Numbered(long orderId, String item, Order first) {}

    public static class Bean {
        public long orderId;
        public String item;
    }

    @JsonIgnoreProperties(ignoreUnknown = true)
    record Tolerant(String orderId, String item) {}

    @ParameterizedTest
    @ValueSource(strings = {"{'pattern':'order','data':{'id':'A-7'}}", "{'_id':'A-7'}", "{'id_':'A-7'}", "{'':1}"})
    void anObjectThatMatchesNoPropertyIsAnotherMessage(String json) {
        assertThat(refusal(Order.class, json)).contains("is a property of Order", "envelope", "[id, item]");
        assertThat(refusal(Order[].class, "[{'id':'a'}," + json + "]")).contains("$[1]", "is a property of Order");
    }

    @Test
    void thatHoldsForEachShapeOfType() {
        assertThat(refusal(Bean.class, "{'data':{}}")).contains("'data'", "property of Bean");
        assertThat(refusal(Numbered.class, "{'data':{}}")).contains("'data'", "property of Numbered");
        assertThat(refusal(Payment.class, "{'kind':'Card','data':{}}")).contains("'data'", "property of Card");
        assertThat(refusal(Parcel.class, "{'data':{}}")).contains("'data'", "property of Parcel");
    }

    record Nothing() {}

    @Test
    void anEmptyObjectANestedOneAndATolerantTypeNeedNoMatch() {
        assertThat(read(Order.class, "{}")).isEqualTo(new Order(null, null));
        assertThat(read(Order.class, "{'new':[{}],'newer':1,'item':'tea'}")).isEqualTo(new Order(null, "tea"));
        assertThat(read(Numbered.class, "{'orderId':1,'first':{'x':1}}"))
                .isEqualTo(new Numbered(1, null, new Order(null, null)));
        assertThat(read(Tolerant.class, "{'data':1}")).isEqualTo(new Tolerant(null, null));
        assertThat(read(Nothing.class, "{'data':1}")).isEqualTo(new Nothing());
        assertThat(read(Payment.class, "{'kind':'Card'}")).isEqualTo(new Card(null));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'OrderId':7,'Item':'tea'}",
                "{'item':'tea','order_id':7}",
                "{'x':1,'ORDER-ID':7,'item':'tea'}",
                "{'order_id':'not this','item':'tea','orderId':7}",
                "{'orderId':7,'item':'tea','order_id':8,'OrderId':9}"
            })
    void anotherSpellingBindsUnlessTheExactNameIsThere(String json) {
        assertThat(read(Numbered.class, json)).isEqualTo(new Numbered(7, "tea", null));
        assertThat(read(Bean.class, json)).extracting("orderId", "item").containsExactly(7L, "tea");
    }

    record Holder(
            @JsonIgnoreProperties(ignoreUnknown = true) Order order, List<Map<String, Tolerant>> deep) {}

    @Test
    void spellingsBindAtAnyDepthAndInTolerantTypes() {
        assertThat(read(Holder.class, "{'order':{'Id':'a'},'deep':[{'Some_Key':{'item':'tea','order_id':'b'}}]}"))
                .isEqualTo(new Holder(new Order("a", null), List.of(Map.of("Some_Key", new Tolerant("b", "tea")))));
        assertThat(read(Holder.class, "{'order':{'item':'tea','Id':'a'}}"))
                .isEqualTo(new Holder(new Order("a", "tea"), null));
    }

    record Twins(String userName, String username) {}

    @Test
    void twoReadingsAreInvalid() {
        assertThat(refusal(Order.class, "{'Id':'a','ID':'b'}")).contains("$.id", "two other spellings", "send one");
        assertThat(refusal(Twins.class, "{'user_name':'a'}")).contains("$.user_name", "[userName, username]");
        assertThat(read(Twins.class, "{'username':'a'}")).isEqualTo(new Twins(null, "a"));
    }

    @JsonIgnoreProperties("Item")
    public static class Guarded {
        public String id;
        public String item;

        @JsonIgnore
        public String order_id;

        public String orderId;

        @JsonIgnore
        public String secret;
    }

    public static class Open {
        public String id;

        @JsonAnySetter
        public Map<String, Object> rest = new HashMap<>();
    }

    @Test
    void anIgnoredNameAndAnAnySetterKeepTheirMeaning() {
        assertThat(read(Guarded.class, "{'Id':'a','Item':'x','order_id':'x','Secret':'x'}"))
                .extracting("id", "item", "order_id", "orderId", "secret")
                .containsExactly("a", null, null, null, null);
        assertThat(read(Open.class, "{'Id':'a'}")).extracting("id", "rest").containsExactly(null, Map.of("Id", "a"));
    }

    record Aliased(@JsonAlias("ref") String id) {}

    @Test
    void anAliasIsAnExactName() {
        assertThat(read(Aliased.class, "{'Id':'b','ref':'a'}")).isEqualTo(new Aliased("a"));
        assertThat(read(Aliased.class, "{'Ref':'a'}")).isEqualTo(new Aliased("a"));
    }

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
    sealed interface Payment {}

    record Card(String cardNumber) implements Payment {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind", defaultImpl = Letter.class)
    sealed interface Mail {}

    record Letter(String to) implements Mail {}

    record Box(String to) implements Mail {}

    @Test
    void theKeyThatNamesASubtypeIsAName() {
        assertThat(read(Payment.class, "{'CardNumber':'1','Kind':'Card'}")).isEqualTo(new Card("1"));
        assertThat(read(Mail.class, "{'to':'a','Kind':'Box'}")).isEqualTo(new Box("a"));
        assertThat(read(Mail.class, "{'To':'a','Kind':'Box'}")).isEqualTo(new Box("a"));
        assertThat(read(Mail.class, "{'to':'a'}")).isEqualTo(new Letter("a"));
        assertThat(refusal(Payment.class, "{'cardNumber':'1'}")).contains("set 'kind' to one of [Card]");
        assertThat(refusal(Payment.class, "{'kind':'Cash'}")).contains("set 'kind' to one of [Card]");
    }

    public static class Parcel {
        public String id;

        @JsonUnwrapped(prefix = "to")
        public Bean to;
    }

    @Test
    void unwrappedPropertiesAreNamesOfTheirOwner() {
        assertThat(read(Parcel.class, "{'to_order_id':7,'Id':'a'}"))
                .extracting("id", "to.orderId")
                .containsExactly("a", 7L);
        assertThat(read(Parcel.class, "{'toorderId':7}"))
                .extracting("to.orderId")
                .isEqualTo(7L);
    }

    record Priced(BigDecimal unitPrice, double delta, Map<String, Object> extra) {}

    @Test
    void valuesAreTheSameUnderAnotherSpelling() {
        String values = ":19.90,'delta':-0.0,'extra':{'a':0.10,'b':1234567890123456.78,'c':[1,null]}}";

        assertThat(read(Priced.class, "{'UnitPrice'" + values)).isEqualTo(read(Priced.class, "{'unitPrice'" + values));
    }

    @Test
    void aCustomizerCanStillRefuseUnknownNames() {
        JsonCustomizer closed = mapper -> mapper.enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

        assertThat(refusal(Order.class, "{'x':1,'id':'a'}", closed)).contains("$.x", "no such property");
        assertThat(read(Order.class, "{'item':'tea','Id':'a'}", closed)).isEqualTo(new Order("a", "tea"));
        assertThat(read(Tolerant.class, "{'item':'tea','x':{}}", closed)).isEqualTo(new Tolerant(null, "tea"));
    }

    @JsonDeserialize(using = Unwrapping.class)
    record Wrapped(Order order) {}

    static class Unwrapping extends JsonDeserializer<Wrapped> {
        @Override
        public Wrapped deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            ObjectMapper mapper = (ObjectMapper) parser.getCodec();
            JsonNode data = mapper.<JsonNode>readTree(parser).get("data");
            return data == null
                    ? context.reportInputMismatch(Wrapped.class, "it has no data")
                    : new Wrapped(mapper.treeToValue(data, Order.class));
        }
    }

    @Test
    void anApplicationsDeserializerGetsTheRulesAndKeepsItsWords() {
        assertThat(read(Wrapped[].class, "[{'data':{'item':'tea','Id':'a'}},{'data':{}}]"))
                .isEqualTo(new Wrapped[] {new Wrapped(new Order("a", "tea")), new Wrapped(new Order(null, null))});
        assertThat(refusal(Wrapped.class, "{}")).endsWith("it has no data");
    }
}
