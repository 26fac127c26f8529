package dev.waybill.rabbitmq;

import java.net.Socket;
import java.time.Duration;
import java.util.function.Supplier;

/** The checked configuration of one transport. The login comes from {@code logins}, and not from {@code url}. */
record RabbitSettings(
        String name,
        BrokerUrl url,
        Supplier<Login> logins,
        String exchange,
        String exchangeType,
        int heartbeatSeconds,
        Duration connectTimeout,
        Supplier<Socket> sockets) {}
