package dev.waybill.internal.health;

import dev.waybill.internal.runtime.Status;
import jakarta.inject.Inject;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.function.Supplier;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Readiness;

/** Readiness, named {@code waybill}. It has no scope here because the extension adds it, with one. */
@Readiness
public class ReadinessCheck implements HealthCheck {
    private final Supplier<Status> status;

    @Inject
    ReadinessCheck(Supplier<Status> status) {
        this.status = status;
    }

    @Override
    public HealthCheckResponse call() {
        Status now = status.get();
        return new HealthCheckResponse(
                "waybill",
                now.ready() ? HealthCheckResponse.Status.UP : HealthCheckResponse.Status.DOWN,
                Optional.of(new LinkedHashMap<String, Object>(now.details())));
    }
}
