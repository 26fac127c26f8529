package dev.waybill.testkit;

import dev.waybill.HandlerFailed;
import dev.waybill.InvalidPayload;
import dev.waybill.internal.cdi.AddOn;
import dev.waybill.internal.cdi.SyntheticBeans;
import dev.waybill.internal.config.Settings;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.runtime.Participant;
import dev.waybill.internal.time.Timekeeper;
import dev.waybill.spi.Failures;
import dev.waybill.spi.TransportFactory;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Replaces every transport with a {@link TestBroker}. {@link WaybillTest} adds it; with a {@code WeldInitiator}, add it by hand. */
public class TestBrokerExtension implements Extension {
    private static final int MAX_FAILURES = 10;

    private final Kit kit = new Kit();
    private final Map<String, Throwable> failures = new LinkedHashMap<>();

    void addBeans(@Observes AfterBeanDiscovery event) {
        add(event, TestBroker.class, kit);
        add(event, Timekeeper.class, kit.time);
        add(event, TransportFactory.class, kit.wiretap);
        add(event, AddOn.class, (AddOn) this::deploy);
    }

    void failed(@Observes HandlerFailed event) {
        note("The handler of '" + event.message().pattern() + "' threw ", event.cause());
    }

    void invalid(@Observes InvalidPayload event) {
        note("A message of '" + event.message().pattern() + "' was refused with ", event.cause());
    }

    /** The first few that differ, each under a line that describes it. */
    synchronized Map<String, Throwable> failures() {
        return new LinkedHashMap<>(failures);
    }

    private synchronized void note(String what, Throwable cause) {
        if (failures.size() < MAX_FAILURES) {
            failures.putIfAbsent(what + Failures.summary(cause), cause);
        }
    }

    private List<Participant> deploy(AddOn.Context context) {
        Settings settings = context.settings();
        settings.tolerateUnknown();
        context.problems().tolerateUnsupported();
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
