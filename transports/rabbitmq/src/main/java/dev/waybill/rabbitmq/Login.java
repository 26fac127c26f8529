package dev.waybill.rabbitmq;

import dev.waybill.spi.TransportSettings;
import java.time.Instant;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** What may change from one connection to the next. {@code tls} is null for plaintext. */
record Login(
        String username,
        String password,
        @Nullable Instant expires,
        @Nullable SSLContext tls) {
    /** Reads the settings again, which may block. Whether to use TLS stays as it was deployed. */
    static Login current(TransportSettings deployed, boolean tls) {
        TransportSettings now = deployed.current();
        BrokerUrl url;
        try {
            url = BrokerUrl.parse(now.url());
        } catch (IllegalArgumentException e) {
            now.reject("url", e.getMessage() + BrokerUrl.FIX);
            throw e;
        }
        return new Login(
                now.username().orElse(url.username()),
                now.password().orElse(url.password()),
                now.credentialsExpire().orElse(null),
                tls ? now.tls() : null);
    }

    @Override
    public String toString() {
        return username;
    }
}
