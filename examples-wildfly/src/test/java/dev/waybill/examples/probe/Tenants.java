package dev.waybill.examples.probe;

import dev.waybill.EventPattern;
import dev.waybill.Header;
import dev.waybill.MessageClient;
import dev.waybill.PermanentFailure;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedExecutorService;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Hands a tenant on from a managed executor, and fails with it in the MDC. */
@Named
@ApplicationScoped
public class Tenants implements Scenario {
    @MessageClient
    public interface Events {
        @EventPattern("tenants.first")
        void first(@Header("tenant") String tenant);

        @EventPattern("tenants.second")
        void second();
    }

    @Inject
    Events events;

    @Resource
    ManagedExecutorService executor;

    @Override
    public Object run(String tenant) {
        events.first(tenant);
        return "";
    }

    @EventPattern("tenants.first")
    CompletionStage<Void> first() {
        return executor.runAsync(events::second);
    }

    @EventPattern("tenants.second")
    void second(@Header("tenant") Optional<String> tenant) {
        Notes.note("tenant " + tenant.orElse("none"));
        if (tenant.equals(Optional.of("failing"))) {
            throw new PermanentFailure("rate table {0} is 0% loaded\nPROBE forged");
        }
    }
}
