package dev.waybill.console.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessTest {
    private static final Tokens NONE = new Tokens(null, null);
    private static final Tokens BOTH = new Tokens("operator-0123456789", "viewer-0123456789");

    @Test
    void itIsClosedByDefaultEvenToAnEmptyToken() {
        assertThat(statuses(NONE, Map.of(), null)).isEqualTo("403 403");
        assertThat(statuses(NONE, Map.of("Authorization", "Bearer "), null)).isEqualTo("403 403");
        assertThat(statuses(NONE, Map.of(), Set.of("admin"))).isEqualTo("403 403");
    }

    @Test
    void eachRoleOpensItsPart() {
        assertThat(statuses(NONE, Map.of(), Set.of("waybill-viewer"))).isEqualTo("200 403");
        assertThat(statuses(NONE, Map.of(), Set.of("waybill-operator"))).isEqualTo("200 200");
    }

    @ParameterizedTest
    @CsvSource({
        "Bearer operator-0123456789, 200 200",
        "bearer  operator-0123456789, 200 200",
        "Bearer viewer-0123456789, 200 403",
        "Bearer operator-012345678, 401 401",
        "Basic operator-0123456789, 401 401"
    })
    void eachTokenOpensItsPart(String authorization, String expected) {
        assertThat(statuses(BOTH, Map.of("Authorization", authorization), null)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "Sec-Fetch-Site, same-origin, 200 200",
        "Sec-Fetch-Site, same-site, 403 403",
        "Sec-Fetch-Site, cross-site, 403 403",
        "Origin, http://shop.example:8080, 200 200",
        "Origin, http://shop.example:8081, 403 403",
        "Origin, http://shop.example:8080.other.example, 403 403",
        "Origin, null, 403 403",
        "Content-Type, text/plain; application/json, 200 415"
    })
    void anOperatorsBrowserCannotBeUsedByAnotherSite(String header, String value, String expected) {
        assertThat(statuses(NONE, Map.of(header, value), Set.of("waybill-operator")))
                .isEqualTo(expected);
    }

    @Test
    void aTokenThatCouldBeGuessedOrNotSentIsRefused() {
        assertThat(Tokens.check(" 0123456789abcdef\r\n")).isEqualTo("0123456789abcdef");
        assertThatThrownBy(() -> Tokens.check("secret")).hasMessageContaining("16 or more");
        assertThatThrownBy(() -> Tokens.check("0123456789 abcdef")).hasMessageContaining("without spaces");
    }

    /** Of a look, and of a change. Without roles, nobody is signed in. */
    private static String statuses(Tokens tokens, Map<String, String> more, Set<String> roles) {
        Map<String, String> headers =
                new HashMap<>(Map.of("Host", "shop.example:8080", "Content-Type", "application/json"));
        headers.putAll(more);
        Access access = roles == null
                ? new Access(tokens, headers::get, () -> null, role -> true)
                : new Access(tokens, headers::get, () -> () -> "someone", roles::contains);
        return status(access::viewer) + " " + status(access::operator);
    }

    private static int status(Runnable check) {
        try {
            check.run();
            return 200;
        } catch (Problem refused) {
            return refused.status();
        }
    }
}
