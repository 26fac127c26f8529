package dev.waybill.console.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SearchTest {
    @Test
    void pagesShowEachLetterOnceEvenIfManyDiedInOneMillisecond() {
        List<Integer> keys =
                new ArrayList<>(IntStream.rangeClosed(1, 170).boxed().toList());
        Collections.shuffle(keys, new Random(1));
        List<Integer> shown = new ArrayList<>();

        for (String cursor = ""; cursor != null; ) {
            Search search = new Search(cursor);
            keys.forEach(
                    key -> search.accept(Letters.of(key, "Failure", Letters.NOON.plusMillis(key / 120), Map.of())));
            search.result()
                    .get("letters")
                    .forEach(letter -> shown.add(letter.get("key").asInt()));
            cursor = search.result().get("next").textValue();
        }

        assertThat(shown)
                .isEqualTo(IntStream.range(0, 170).map(i -> 170 - i).boxed().toList());
    }

    @Test
    void groupsAreBoundedAndCountEveryLetter() {
        Search search = new Search("");

        for (int i = 0; i < 1000; i++) {
            search.accept(Letters.of(
                    i, (i % 5 == 0 ? "Rare" + i : "Common") + ": " + i, Letters.NOON.plusSeconds(i), Map.of()));
        }

        JsonNode result = search.result();
        assertThat(result.get("matched").asInt()).isEqualTo(1000);
        assertThat(result.get("groups")).hasSize(Search.MAX_GROUPS + 1);
        assertThat(result.get("groups").get(0).toString())
                .contains(
                        "\"Common\"",
                        "800",
                        "\"first\":\"2030-01-31T12:00:01Z\"",
                        "\"last\":\"2030-01-31T12:16:39Z\"",
                        "Common: 999");
    }
}
