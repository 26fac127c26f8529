package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import dev.waybill.spi.Wire;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CopyFactoryTest {
    @Test
    void namesThatWereNotUtf8DoNotPreventACopy() {
        String grown = "\ufffd".repeat(255);
        BasicProperties foreign = new BasicProperties.Builder()
                .messageId(grown)
                .headers(Map.of(grown, 1, "tenant", "acme"))
                .build();

        BasicProperties copy = new CopyFactory(new Rig().queue(), 131_072)
                .dead(
                        new AmqpMessage(foreign, new byte[0], null),
                        Wire.deathHeaders(Rig.DEAD, 1, Instant.now()),
                        Instant.now())
                .properties();

        assertThat(Publication.frameSize(copy)).isLessThan(1024);
        assertThat(copy.getHeaders()).containsEntry("tenant", "acme").containsEntry(CopyFactory.DROPPED, "1");
    }
}
