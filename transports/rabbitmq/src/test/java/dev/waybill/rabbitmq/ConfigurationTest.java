package dev.waybill.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Address;
import dev.waybill.spi.TransportFactory;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigurationTest {
    @Test
    void theFactoryIsAService() {
        assertThat(ServiceLoader.load(TransportFactory.class))
                .extracting(TransportFactory::type)
                .contains("rabbitmq");
    }

    @Test
    void aUrlNamesSeveralBrokers() {
        BrokerUrl url = BrokerUrl.parse("AMQPS://ann:p%40ss+w/o@rd@one:5000,two_b,[::1]:7/sales%2Feu");

        assertThat(url.tls()).isTrue();
        assertThat(url.username()).isEqualTo("ann");
        assertThat(url.password()).isEqualTo("p@ss+w/o@rd");
        assertThat(url.addresses())
                .containsExactly(new Address("one", 5000), new Address("two_b", 5671), new Address("::1", 7));
        assertThat(url.virtualHost()).isEqualTo("sales/eu");
        assertThat(url.toString()).doesNotContain("p@ss");
    }

    @ParameterizedTest
    @ValueSource(strings = {"amqp://host", "amqp://host/", "amqp://host:5672/%2f"})
    void theDefaultsAreThoseOfAFreshBroker(String url) {
        assertThat(BrokerUrl.parse(url))
                .isEqualTo(new BrokerUrl(false, "guest", "guest", List.of(new Address("host", 5672)), "/"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "amqp://ann:s3cret",
                "amqp://ann:s3cret@",
                "amqp://ann:%s3cret@host",
                "amqp://ann:s3cret@a,,b",
                "amqp://ann:s3cret@host:70000",
                "amqp://host?password=s3cret",
                "nats://ann:s3cret@host"
            })
    void aMalformedUrlIsRejectedWithoutItsPassword(String url) {
        assertThat(rejected(new Settings(url)).get("url"))
                .contains("amqp://user:password@")
                .doesNotContain("s3cret");
    }

    @Test
    void aParameterIsRefusedWithTheKeyToUse() {
        assertThat(rejected(new Settings("amqp://host?heartbeat=30")).get("url"))
                .contains("key heartbeat-seconds");
    }

    @Test
    void everyMistakeIsReported() {
        Settings settings = new Settings("amqp://host")
                .with("tls.trust-store", "trust.p12")
                .with("exchange", "x".repeat(256))
                .with("heartbeat-seconds", "70000");

        assertThat(rejected(settings)).containsOnlyKeys("url", "exchange", "heartbeat-seconds");
    }

    private static Map<String, String> rejected(Settings settings) {
        assertThat(new RabbitTransportFactory().configure(settings)).isNotNull();
        return settings.rejected;
    }
}
