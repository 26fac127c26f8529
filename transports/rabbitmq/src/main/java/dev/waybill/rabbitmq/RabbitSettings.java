package dev.waybill.rabbitmq;

import java.net.Socket;
import java.time.Duration;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The checked configuration of one transport. {@code tls} is null for plaintext. */
record RabbitSettings(
        String name,
        BrokerUrl url,
        @Nullable SSLContext tls,
        String exchange,
        String exchangeType,
        int heartbeatSeconds,
        Duration connectTimeout,
        Supplier<Socket> sockets) {}
