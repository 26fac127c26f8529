package dev.waybill.payloads;

import static dev.waybill.payloads.Payloads.assertRoundTrip;
import static dev.waybill.payloads.Payloads.read;
import static dev.waybill.payloads.Payloads.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonPOJOBuilder;
import dev.waybill.JsonCustomizer;
import java.util.List;
import org.junit.jupiter.api.Test;

class MissingValuesTest {
    public static class Initialized {
        public String id;
        public int points = 5;
        boolean active = true;
        public long cents;

        public void setActive(boolean active) {
            this.active = active;
        }
    }

    @Test
    void anInitializerFillsAMissingPrimitive() {
        assertThat(read(Initialized.class, "{'cents':1}"))
                .extracting("points", "active")
                .containsExactly(5, true);
        assertThat(read(Initialized.class, "{'cents':1,'Points':0}"))
                .extracting("points")
                .isEqualTo(0);
    }

    @Test
    void zeroIsNoDefaultAndNullIsNotMissing() {
        assertThat(refusal(Initialized.class, "{'id':'a'}")).contains("$.cents", "missing", "defaultValue");
        assertThat(refusal(Initialized.class, "{'cents':1,'points':null}")).contains("$.points", "null");
        assertThat(refusal(Defaulted.class, "{'points':null}")).contains("$.points", "null");
        assertThat(refusal(Defaulted.class, "{'gift':null}")).contains("$.gift", "null");
    }

    record Defaulted(
            String id,

            @JsonProperty(defaultValue = "5") @JsonAlias("score")
            int points,

            @JsonProperty(defaultValue = "false") boolean gift,
            @JsonProperty(defaultValue = "EUR") String currency,
            @JsonProperty(defaultValue = "[]") List<String> tags) {}

    public static class DefaultedBean {
        public String id;

        @JsonProperty(defaultValue = "0")
        public int points = 5;

        @JsonProperty(defaultValue = "EUR")
        public String currency;
    }

    @Test
    void aDeclaredDefaultFillsAnyProperty() {
        assertThat(read(Defaulted.class, "{'id':'a'}")).isEqualTo(new Defaulted("a", 5, false, "EUR", List.of()));
        assertThat(read(Defaulted.class, "{'score':1,'currency':null}"))
                .isEqualTo(new Defaulted(null, 1, false, null, List.of()));
        assertThat(read(DefaultedBean.class, "{'id':'a'}"))
                .extracting("points", "currency")
                .containsExactly(0, "EUR");
        assertThat(read(DefaultedBean.class, "{'points':1,'currency':null}"))
                .extracting("currency")
                .isNull();
        assertThat(refusal(Defaulted.class, "{'data':{}}")).contains("envelope");
    }

    @JsonDeserialize(builder = Built.Builder.class)
    public static final class Built {
        private final int points;
        private final int cents;

        Built(int points, int cents) {
            this.points = points;
            this.cents = cents;
        }

        public int getPoints() {
            return points;
        }

        public int getCents() {
            return cents;
        }

        @JsonPOJOBuilder(withPrefix = "")
        static class Builder {
            private int points = 5;
            private int cents;

            Builder points(int value) {
                points = value;
                return this;
            }

            Builder cents(int value) {
                cents = value;
                return this;
            }

            Built build() {
                return new Built(points, cents);
            }
        }
    }

    @Test
    void aBuildersInitializerCounts() {
        assertThat(read(Built.class, "{'Cents':1}"))
                .extracting("points", "cents")
                .containsExactly(5, 1);
        assertThat(refusal(Built.class, "{'points':1}")).contains("$.cents", "missing");
    }

    @JsonInclude(Include.NON_DEFAULT)
    record Sparse(int count, boolean gift, @JsonIgnore int cached) {}

    @JsonInclude(Include.NON_DEFAULT)
    public static class SparseBean {
        public int points = 5;
        public int count;
    }

    public static class SparseField {
        @JsonInclude(Include.NON_DEFAULT)
        public int points = 5;
    }

    @Test
    void whatTheTypeItselfLeavesOutIsNotMissing() {
        SparseField zero = new SparseField();
        zero.points = 0;

        assertRoundTrip(new Sparse(0, false, 0));
        assertRoundTrip(new SparseBean());
        assertRoundTrip(zero);
        assertRoundTrip(new Plain(0), mapper -> mapper.setDefaultPropertyInclusion(Include.NON_DEFAULT));
    }

    record Plain(int count) {}

    record Required(
            String id, @JsonProperty(required = true) String item) {}

    @Test
    void aRequiredPropertyIsNamed() {
        assertThat(refusal(Required.class, "{'id':'a'}")).contains("$.item", "missing");
        assertThat(read(Required.class, "{'id':'a','Item':'b'}")).isEqualTo(new Required("a", "b"));
    }

    @Test
    void aCustomizerCanAcceptZero() {
        JsonCustomizer lenient = mapper -> mapper.disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);

        assertThat(read(Plain.class, "{}", lenient)).isEqualTo(new Plain(0));
        assertThat(read(Initialized.class, "{}", lenient)).extracting("cents").isEqualTo(0L);
    }
}
