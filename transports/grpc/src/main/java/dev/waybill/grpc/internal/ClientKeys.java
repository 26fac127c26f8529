package dev.waybill.grpc.internal;

import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Tls;
import dev.waybill.internal.config.Values;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.LoadBalancerRegistry;
import io.grpc.TlsChannelCredentials;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;

/** The keys under {@code waybill.grpc.client.<name>}, checked. */
record ClientKeys(
        String target,
        Duration deadline,
        String loadBalancing,
        Keepalive keepalive,
        int maxMessageSize,
        ChannelCredentials credentials) {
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
        Duration deadline = section.get("deadline", Values::duration).orElse(Duration.ZERO);
        return new ClientKeys(
                section.get("target", ClientKeys::target).orElse(""),
                deadline,
                section.get("load-balancing", ClientKeys::loadBalancing).orElse("round_robin"),
                section.get("keepalive", ClientKeys::keepalive).orElse(Keepalive.forDeadline(deadline)),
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

    private static String loadBalancing(String value) {
        String policy = Values.text(value).toLowerCase(Locale.ROOT).replace('-', '_');
        if (LoadBalancerRegistry.getDefaultRegistry().getProvider(policy) == null) {
            throw new IllegalArgumentException("is no policy on the class path; use round_robin or pick_first");
        }
        return policy;
    }

    private static Keepalive keepalive(String value) {
        Duration interval = Values.duration(value);
        if (interval.compareTo(Keepalive.SHORTEST) < 0) {
            throw new IllegalArgumentException("is less than gRPC allows; use 10s or more");
        }
        return Keepalive.forAllCalls(interval);
    }

    private static ChannelCredentials credentials(Section section) {
        Tls tls = new Tls(section);
        boolean enabled = section.get("tls.enabled", Values::flag).orElse(false);
        if (Keys.isPlaintext(section, enabled || tls.hasStores(), "tls.enabled=true or tls.trust-store")) {
            return InsecureChannelCredentials.create();
        }
        TlsChannelCredentials.Builder credentials = TlsChannelCredentials.newBuilder();
        RotatingKeyManager.of(section, tls).ifPresent(credentials::keyManager);
        RotatingTrustManager.of(section, tls).ifPresent(credentials::trustManager);
        return credentials.build();
    }
}
