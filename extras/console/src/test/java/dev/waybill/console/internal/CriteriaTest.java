package dev.waybill.console.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.DeadLetter;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CriteriaTest {
    private final DeadLetter letter = Letters.of(
            7,
            "EJBException; caused by SQLException: Lock",
            Letters.NOON,
            Map.of("waybill-id", "a-1", "tenant", "acme"));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "{}",
                "[]",
                "null",
                "{'reasn':'x'}",
                "{'reason':''}",
                "{'id':null}",
                "{'all':false}",
                "{'keys':'7'}",
                "{'since':'yesterday'}",
                "{'until':'2030-01-31T12:00:00'}",
                "{'id':'a','id':'b'}",
                "{'all':true} {'id':'a'}"
            })
    void aFilterThatMightMeanLessThanItWouldDeleteIsRefused(String json) {
        assertThatThrownBy(() -> read(json))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.status()).isEqualTo(400));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "{'all':true}|true",
                "\ufeff{'keys':[7]}|true",
                "{'keys':[]}|false",
                "{'id':' a-1 '}|true",
                "{'id':'a'}|false",
                "{'exception':'java.sql.SQLException'}|true",
                "{'exception':'EJBException'}|false",
                "{'text':'LOCK','reason':'Attempts-Exhausted'}|true",
                "{'text':'lock','reason':'denied'}|false",
                "{'text':'acme'}|false",
                "{'since':'2030-01-31 13:00:00+01:00','until':'2030-01-31T12:00Z'}|true",
                "{'since':'2030-01-31T12:00:00.001Z'}|false"
            })
    void allFieldsMustHold(String json, boolean matches) {
        assertThat(read(json).filter().test(letter)).isEqualTo(matches);
    }

    @Test
    void aQueryMayLeaveFieldsEmptyAndAPlusSignUnescaped() {
        Criteria criteria = Criteria.ofQuery(
                Map.of("text", List.of(""), "until", List.of("2030-01-31T13:00:00 01:00"), "keys", List.of("6", "7")));

        assertThat(criteria.filter()).accepts(letter);
        assertThat(criteria.most()).isEqualTo(2);
    }

    private static Criteria read(String json) {
        return Criteria.of(
                Json.read(new ByteArrayInputStream(json.replace('\'', '"').getBytes(UTF_8))));
    }
}
