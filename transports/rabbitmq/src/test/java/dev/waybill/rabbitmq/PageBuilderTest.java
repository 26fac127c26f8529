package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class PageBuilderTest {
    @Test
    void pagesAreOldestFirstWhateverTheQueuesOrder() {
        assertThat(page(null, 2, 100, "d", "b", "e", "a", "c")).isEqualTo("a b > b");
        assertThat(page("b", 2, 100, "d", "b", "e", "a", "c")).isEqualTo("c d > d");
        assertThat(page("c", 2, 100, "d", "b", "e", "a", "c")).isEqualTo("d e > null");
    }

    @Test
    void aPageEndsWithTheLetterThatPassesItsBytes() {
        assertThat(page(null, 10, 3, "c", "bbbb", "a", "d")).isEqualTo("a bbbb > bbbb");
        assertThat(page(null, 10, 3, "b", "aaaa")).isEqualTo("aaaa > aaaa");
    }

    private static String page(String cursor, int limit, long maxBytes, String... keys) {
        PageBuilder builder = new PageBuilder(cursor, limit, maxBytes);
        for (String key : keys) {
            builder.offer(new DeadLetterMessage(
                    key, new AmqpMessage(new BasicProperties(), key.getBytes(UTF_8), null), Map.of()));
        }
        DeadLetterPage page = builder.build();
        return page.letters().stream().map(DeadLetter::key).collect(Collectors.joining(" ")) + " > " + page.next();
    }
}
