package dev.waybill.grpc.internal;

import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Tls;
import dev.waybill.internal.config.Values;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.TlsChannelCredentials;
import java.time.Duration;
import java.util.regex.Pattern;

/** The keys under {@code waybill.grpc.client.<name>}, checked. */
record ClientKeys(String target, Duration deadline, int maxMessageSize, ChannelCredentials credentials) {
    private static final Pattern TARGET =
            Pattern.compile("[a-z][a-z0-9+.-]*:/\\S+|([\\w.-]+|\\[[\\w:.%]+])(:\\d{1,5})?");

    static ClientKeys of(String name, Settings settings) {
        Section section = settings.own("waybill.grpc.client", name);
        if (!section.isSet("target")) {
            section.reject("target", "is missing, and @GrpcClient(\"" + name + "\") needs it; set it to host:port");
        }
        if (!section.isSet("deadline")) {
            section.reject("deadline", "is missing, and calls have no default; set it, e.g. to 5s");
        }
        return new ClientKeys(
                section.get("target", ClientKeys::target).orElse(""),
                section.get("deadline", Values::duration).orElse(Duration.ZERO),
                Keys.maxMessageSize(section),
                credentials(section));
    }

    private static String target(String value) {
        String target = Values.text(value);
        if (!TARGET.matcher(target).matches() || target.matches("(?i)(https?|grpcs?)://.*")) {
            throw new IllegalArgumentException("is no gRPC target; write it as host:port or dns:///host:port");
        }
        return target;
    }

    private static ChannelCredentials credentials(Section section) {
        Tls tls = new Tls(section);
        boolean enabled = section.get("tls.enabled", Values::flag).orElse(false);
        if (Keys.isPlaintext(section, enabled || tls.hasStores(), "tls.enabled=true or tls.trust-store")) {
            return InsecureChannelCredentials.create();
        }
        TlsChannelCredentials.Builder credentials = TlsChannelCredentials.newBuilder();
        tls.keys().ifPresent(keys -> credentials.keyManager(keys.getKeyManagers()));
        tls.trust().ifPresent(trust -> credentials.trustManager(trust.getTrustManagers()));
        return credentials.build();
    }
}
