package dev.waybill.testkit;

import dev.waybill.internal.cdi.AddOn;
import dev.waybill.internal.cdi.SyntheticBeans;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.runtime.Participant;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.TransportFactory;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import java.util.List;

/** Replaces every transport with a {@link TestBroker}. {@link WaybillTest} adds it; with a {@code WeldInitiator}, add it by hand. */
public class TestBrokerExtension implements Extension {
    private final Kit kit = new Kit();

    void addBeans(@Observes AfterBeanDiscovery event) {
        add(event, TestBroker.class, kit);
        add(event, Timekeeper.class, kit.time);
        add(event, TransportFactory.class, kit.wiretap);
        add(event, AddOn.class, (AddOn) this::deploy);
    }

    private List<Participant> deploy(AddOn.Context context) {
        Settings settings = context.settings();
        settings.tolerateUnknown();
        settings.override("waybill.transport.url", "memory:");
        for (String name : settings.root().get("transports", Values::list).orElse(List.of())) {
            settings.override("waybill.transport." + name + ".url", "memory:");
        }
        settings.override("waybill.consume", context.contracts().handlers().isEmpty() ? "" : "*");
        settings.override("waybill.client.require-consumer", "false");
        if (!settings.root().isSet("group")) {
            settings.override("waybill.group", "test");
        }
        if (!settings.root().isSet("client.timeout")) {
            settings.override("waybill.client.timeout", "30s");
        }
        kit.attach(context);
        return List.of();
    }

    private void add(AfterBeanDiscovery event, Class<?> type, Object instance) {
        SyntheticBeans.add(event, getClass(), type, Default.Literal.INSTANCE, Dependent.class, () -> instance);
    }
}
