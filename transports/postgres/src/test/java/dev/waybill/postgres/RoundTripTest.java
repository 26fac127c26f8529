package dev.waybill.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Wire;
import dev.waybill.tck.app.AwkwardText;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Properties;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.postgresql.Driver;

class RoundTripTest {
    @Property(seed = "1", tries = 300)
    void headersSurviveAsAscii(@ForAll("headers") Map<String, String> headers) {
        String json = RowHeaders.json(headers);

        RowHeaders read = RowHeaders.read(json);

        assertThat(json.chars()).allMatch(c -> c > 0 && c < 128);
        assertThat(read).isEqualTo(new RowHeaders(headers, headers.size(), Wire.size(headers)));
    }

    @Property(seed = "2", tries = 300)
    void headersThatAreCutShortNameNoRealPattern(@ForAll("headers") Map<String, String> headers, @ForAll int cut) {
        String json = RowHeaders.json(headers);

        RowHeaders read = RowHeaders.read(json.substring(0, Math.floorMod(cut, json.length())));

        assertThat(read.kept()).isEqualTo(Map.of(Wire.PATTERN, "(headers that are no JSON object)"));
    }

    @Property(seed = "3", tries = 300)
    void aSplitUrlMeansToTheDriverWhatTheWholeOneDoes(@ForAll("places") String place, @ForAll("text") String password) {
        String whole = "jdbc:postgresql:" + place + "?ssl&password=" + URLEncoder.encode(password, UTF_8)
                + "&dbname=other&user=a+b";

        JdbcUrl split = JdbcUrl.parse(whole);

        Properties parameters = new Properties();
        parameters.putAll(split.parameters());
        assertThat(split.address()).doesNotContain("password");
        assertThat(Driver.parseURL(split.address(), parameters)).isNotNull().isEqualTo(Driver.parseURL(whole, null));
    }

    @Provide
    Arbitrary<String> places() {
        return Arbitraries.of("", "//", "///", "shop", "//db/", "//db:1/my%20shop", "//a.b-c_d:1,[::1]:2,e/shop");
    }

    @Provide
    Arbitrary<String> text() {
        return AwkwardText.with("\"", "\\", "}", "%", "&", "+", "=");
    }

    @Provide
    Arbitrary<Map<String, String>> headers() {
        return Arbitraries.maps(Arbitraries.strings().withChars("abz09-_.'\"").ofMaxLength(8), text())
                .ofMaxSize(8);
    }
}
