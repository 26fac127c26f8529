package dev.waybill.docs;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.MessagePattern;
import dev.waybill.asyncapi.internal.AsyncApiExtension;
import dev.waybill.console.internal.ConsoleExtension;
import dev.waybill.grpc.GrpcClient;
import dev.waybill.grpc.GrpcService;
import dev.waybill.grpc.internal.GrpcExtension;
import dev.waybill.internal.cdi.WaybillExtension;
import dev.waybill.internal.plan.Plan;
import io.grpc.BindableService;
import io.grpc.Channel;
import io.grpc.ServerServiceDefinition;
import io.smallrye.config.SmallRyeConfigBuilder;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterDeploymentValidation;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.spi.ConfigProviderResolver;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jboss.weld.environment.se.Weld;

/** Deploys an application that uses every feature with keys, and ends it before it opens any socket. */
final class DryRun implements Extension {
    /** The names that the application gives, which stand in keys. */
    static final String NAMES = "orders\\.created|order\\.get|prices";

    private static final String END = "The dry run is over";

    private final Set<String> asked = new TreeSet<>();
    private Plan plan;

    static DryRun with(Map<String, String> properties) {
        DryRun run = new DryRun();
        Config config = new SmallRyeConfigBuilder()
                .withSources(new ConfigSource() {
                    @Override
                    public String getValue(String key) {
                        run.asked.add(key);
                        return properties.get(key);
                    }

                    @Override
                    public Set<String> getPropertyNames() {
                        return properties.keySet();
                    }

                    @Override
                    public String getName() {
                        return "the dry run";
                    }
                })
                .build();
        ConfigProviderResolver.instance()
                .registerConfig(config, Thread.currentThread().getContextClassLoader());
        Weld weld = new Weld(UUID.randomUUID().toString())
                .disableDiscovery()
                .skipShutdownHook()
                .addExtensions(
                        new WaybillExtension(),
                        new GrpcExtension(),
                        new AsyncApiExtension(),
                        new ConsoleExtension(),
                        run)
                .addBeanClasses(Orders.class, OrderCalls.class, Prices.class);
        try {
            assertThatThrownBy(weld::initialize).hasMessageContaining(END);
        } finally {
            ConfigProviderResolver.instance().releaseConfig(config);
        }
        return run;
    }

    /** The keys of Waybill that the deployment asked Config for. */
    Set<String> asked() {
        asked.removeIf(key -> !key.startsWith("waybill."));
        return asked;
    }

    Plan plan() {
        return plan;
    }

    void end(@Observes @Priority(Integer.MAX_VALUE) AfterDeploymentValidation event, BeanManager manager) {
        plan = manager.getExtension(WaybillExtension.class).engine().plan();
        throw new IllegalStateException(END);
    }

    @ApplicationScoped
    static class Orders {
        @Inject
        OrderCalls calls;

        @Inject
        @GrpcClient("prices")
        Channel prices;

        @EventPattern("orders.created")
        void created(long id) {}

        @MessagePattern("order.get")
        void get(long id) {}
    }

    @MessageClient
    interface OrderCalls {
        @EventPattern("orders.created")
        void created(long id);

        @MessagePattern("order.get")
        void get(long id);
    }

    @GrpcService
    static class Prices implements BindableService {
        @Override
        public ServerServiceDefinition bindService() {
            return ServerServiceDefinition.builder("shop.Prices").build();
        }
    }
}
