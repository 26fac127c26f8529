package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.internal.cdi.WaybillExtension;
import io.smallrye.config.PropertiesConfigSource;
import io.smallrye.config.SmallRyeConfigBuilder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.inject.Default;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.config.Config;
import org.eclipse.microprofile.config.spi.ConfigProviderResolver;
import org.jboss.weld.junit5.auto.AddBeanClasses;
import org.jboss.weld.junit5.auto.AddExtensions;
import org.jboss.weld.junit5.auto.EnableAutoWeld;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The way a user's own test runs the extension. */
@EnableAutoWeld
@AddExtensions(WaybillExtension.class)
@AddBeanClasses({WeldJunitTest.Counter.class, WeldJunitTest.Visit.class})
class WeldJunitTest {
    private static final Config CONFIG = new SmallRyeConfigBuilder()
            .withSources(new PropertiesConfigSource(
                    Map.of(
                            "waybill.transport.url",
                            "memory:",
                            "waybill.group",
                            "shop",
                            "waybill.consume",
                            "*",
                            "waybill.client.timeout",
                            "20s"),
                    "test",
                    100))
            .build();

    @MessageClient
    interface Calls {
        @MessagePattern("visit")
        int visit();
    }

    @RequestScoped
    static class Visit {
        private int touches;

        int touch() {
            return ++touches;
        }
    }

    @ApplicationScoped
    static class Counter {
        @MessagePattern("visit")
        int visit(@Default Visit visit) {
            visit.touch();
            return visit.touch();
        }
    }

    @Inject
    Calls calls;

    @BeforeAll
    static void configure() {
        ConfigProviderResolver resolver = ConfigProviderResolver.instance();
        resolver.releaseConfig(resolver.getConfig());
        resolver.registerConfig(CONFIG, Thread.currentThread().getContextClassLoader());
    }

    @AfterAll
    static void release() {
        ConfigProviderResolver.instance().releaseConfig(CONFIG);
    }

    @Test
    void anInjectedClientReachesAHandlerInAFreshRequestContext() {
        assertThat(List.of(calls.visit(), calls.visit())).containsExactly(2, 2);
    }
}
