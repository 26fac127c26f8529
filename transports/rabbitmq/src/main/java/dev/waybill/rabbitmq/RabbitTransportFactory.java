package dev.waybill.rabbitmq;

import com.rabbitmq.client.Address;
import dev.waybill.spi.Capabilities;
import dev.waybill.spi.CloudEventsBinding;
import dev.waybill.spi.Feature;
import dev.waybill.spi.Transport;
import dev.waybill.spi.TransportFactory;
import dev.waybill.spi.TransportSettings;
import java.net.Socket;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The transport of type {@code rabbitmq}, which {@code amqp://} and {@code amqps://} URLs select. */
public final class RabbitTransportFactory implements TransportFactory {
    private static final int DEFAULT_HEARTBEAT_SECONDS = 5;

    private final Supplier<Socket> sockets;

    /** Called by the service loader. */
    public RabbitTransportFactory() {
        this(Socket::new);
    }

    RabbitTransportFactory(Supplier<Socket> sockets) {
        this.sockets = sockets;
    }

    @Override
    public String type() {
        return "rabbitmq";
    }

    @Override
    public List<String> urlPrefixes() {
        return List.of("amqp://", "amqps://");
    }

    @Override
    public Capabilities capabilities() {
        return new Capabilities(true, true, true);
    }

    @Override
    public boolean requiresPrefetch() {
        return true;
    }

    @Override
    public boolean hasExchanges() {
        return true;
    }

    @Override
    public CloudEventsBinding cloudEventsBinding() {
        return CloudEventsBinding.AMQP;
    }

    @Override
    public Set<Feature> features() {
        return EnumSet.allOf(Feature.class);
    }

    @Override
    public Supplier<Transport> configure(TransportSettings settings) {
        String exchange = settings.text("exchange").orElse("waybill");
        if (exchange.isEmpty() || !Names.fits(exchange)) {
            settings.reject("exchange", "must be the name of an exchange, of 1 to 255 bytes");
        }
        String exchangeType = settings.text("exchange-type").orElse("topic").toLowerCase(Locale.ROOT);
        if (!exchangeType.matches("topic|direct|fanout|headers|x-[\\w-]+")) {
            settings.reject("exchange-type", "is unknown; use topic, direct, fanout, headers, or a plugin's x- type");
        }
        int heartbeat = settings.count("heartbeat-seconds", DEFAULT_HEARTBEAT_SECONDS);
        if (heartbeat > 0xFFFF) {
            settings.reject("heartbeat-seconds", "must be 65535 at most");
        }
        // Asking says that a provider is welcome. Its login needs no check here.
        var unused = settings.hasCredentialsProvider();
        boolean hasTlsStores = settings.hasTlsStores();
        BrokerUrl url;
        try {
            url = BrokerUrl.parse(settings.url());
        } catch (IllegalArgumentException e) {
            settings.reject("url", e.getMessage() + BrokerUrl.FIX);
            return () -> {
                throw e;
            };
        }
        if (hasTlsStores && !url.tls()) {
            settings.reject("url", "is plaintext although a tls store is set; use amqps://, or remove the tls keys");
        }
        if (url.tls()) {
            // So that deployment reports a store that cannot be read. Each connection reads them again.
            var unusedContext = settings.tls();
        }
        RabbitSettings checked = new RabbitSettings(
                settings.name(),
                url,
                () -> Login.current(settings, url.tls()),
                exchange,
                exchangeType,
                heartbeat,
                settings.connectTimeout(),
                sockets);
        AtomicReference<@Nullable Address> lastUsed = new AtomicReference<>();
        Declarations declarations = new Declarations();
        return () -> new RabbitTransport(checked, new BackgroundTasks(settings.threads()), lastUsed, declarations);
    }
}
