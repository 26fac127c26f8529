package dev.waybill.grpc.internal;

import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Tls;
import dev.waybill.internal.config.Values;
import io.grpc.InsecureServerCredentials;
import io.grpc.ServerCredentials;
import io.grpc.TlsServerCredentials;
import java.time.Duration;
import java.util.Optional;

/** The keys under {@code waybill.grpc.server}, checked. */
final class ServerKeys {
    final Section section;
    final String host;
    final int port;
    final boolean reflection;
    final int maxMessageSize;
    final int maxConcurrentCalls;
    final Duration maxConnectionAge;
    final ServerCredentials credentials;

    ServerKeys(Settings settings) {
        section = settings.own("waybill.grpc.server", null);
        host = section.get("host", Values::text).orElse("0.0.0.0");
        port = section.get("port", ServerKeys::port).orElse(0);
        if (!section.isSet("port")) {
            section.reject("port", "is missing, and a @GrpcService needs it; set it, e.g. to 9090");
        }
        reflection = section.get("reflection", Values::flag).orElse(false);
        maxMessageSize = Keys.maxMessageSize(section);
        maxConcurrentCalls = section.get("max-concurrent-calls", Values::count).orElse(1000);
        maxConnectionAge = section.get("max-connection-age", Values::duration).orElse(Duration.ofMinutes(5));
        credentials = credentials(section);
    }

    private static ServerCredentials credentials(Section section) {
        Tls tls = new Tls(section);
        if (Keys.isPlaintext(section, tls.hasStores(), "tls.key-store")) {
            return InsecureServerCredentials.create();
        }
        Optional<RotatingKeyManager> keys = RotatingKeyManager.of(section, tls);
        if (keys.isEmpty()) {
            if (!section.isSet("tls.key-store")) {
                section.reject("tls.key-store", "is missing, and a TLS server needs it; name the store of its key");
            }
            return InsecureServerCredentials.create();
        }
        TlsServerCredentials.Builder credentials =
                TlsServerCredentials.newBuilder().keyManager(keys.get());
        RotatingTrustManager.of(section, tls)
                .ifPresent(
                        trust -> credentials.trustManager(trust).clientAuth(TlsServerCredentials.ClientAuth.REQUIRE));
        return credentials.build();
    }

    private static int port(String value) {
        String text = Values.text(value);
        if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > 0xFFFF) {
            throw new IllegalArgumentException("is no port; write 1 to 65535, or 0 for any that is free");
        }
        return Integer.parseInt(text);
    }
}
