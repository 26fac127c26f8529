package dev.waybill.console.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.DeadLetter;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LetterJsonTest {
    @ParameterizedTest
    @CsvSource({
        "Authorization, anything, true",
        "X-Api-Key, k, true",
        "apikey, k, true",
        "x-auth, k, true",
        "Cookie, a, true",
        "db_password, p, true",
        "X-Hub-Signature, s, true",
        "caller, Bearer abc, true",
        "caller, eyJhbGciOiJIUzI1NiJ9.e30.x, true",
        "origin, amqp://user:pass@broker.example, true",
        "callback, https://shop.example/?api_key=1, true",
        "waybill-key, 42, false",
        "author, me, false",
        "tenant, basically, false",
        "link, https://shop.example:8080/a@b, false"
    })
    void whatLooksLikeACredentialIsMaskedOnThePageAndInADownload(String name, String value, boolean masked) {
        DeadLetter letter = Letters.of(1, "Failure", Letters.NOON, Map.of(name, value));
        String expected = masked ? LetterJson.MASK : value;

        assertThat(LetterJson.detail(letter).get("headers").get(name).asText()).isEqualTo(expected);
        assertThat(LetterJson.whole(letter).get("headers").get(name).asText()).isEqualTo(expected);
    }
}
