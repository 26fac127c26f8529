package dev.waybill.opentelemetry;

import dev.waybill.internal.config.Libraries;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;

/** Joins Waybill's deployment if the runtime has OpenTelemetry. It names none of its types, so that it loads without them. */
public class TelemetryExtension implements Extension {
    private static final System.Logger LOG = System.getLogger(TelemetryExtension.class.getName());

    void addBeans(@Observes AfterBeanDiscovery event) {
        if (Libraries.has("io.opentelemetry.api.OpenTelemetry")) {
            new Telemetry().addBeans(event);
        } else {
            LOG.log(System.Logger.Level.INFO, "Waybill records no telemetry, as the runtime has no OpenTelemetry API");
        }
    }
}
