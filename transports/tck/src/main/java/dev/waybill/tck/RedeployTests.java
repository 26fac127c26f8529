package dev.waybill.tck;

import static dev.waybill.tck.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.EventPattern;
import dev.waybill.Undeliverable;
import dev.waybill.tck.app.Application;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.Extension;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** A deployment leaves nothing behind, whether it stopped, lost its broker first, or never reached it. */
interface RedeployTests {
    /** An extension is made under each start's class loader, also that of one that fails. */
    private static Application.Builder noting(Stage stage, List<WeakReference<ClassLoader>> loaders) {
        return stage.application(Notes.class).extension(() -> {
            loaders.add(new WeakReference<>(Thread.currentThread().getContextClassLoader()));
            return new Extension() {};
        });
    }

    private static void runThroughAnOutage(Stage stage, Application.Builder builder) {
        try (Application application = builder.start()) {
            application.get(Notes.class).send("before");
            stage.killBroker();
            await().until(() -> !application.isReady());
        }
    }

    @Test
    @Order(5)
    default void tenRedeploysInAnOutageLeaveNoThreadAndNoClassLoader(Stage stage) {
        List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
        Service service = stage.service("billing", Notes.Handler.class);
        // The first use of a client library may pin that thread's loader in the JVM's own caches, once.
        service.start().stop();
        Application.Builder builder =
                noting(stage, loaders).beans(Forgetful.class).config(service.properties());

        runThroughAnOutage(stage, builder);
        builder.config("waybill.transport.connect-timeout", "20ms");
        for (int redeploy = 0; redeploy < 10; redeploy++) {
            assertThatThrownBy(builder::start).hasStackTraceContaining("could not connect");
        }

        assertThat(loaders).hasSize(11);
        await().pollInterval(Duration.ofMillis(200)).untilAsserted(() -> {
            System.gc();
            assertThat(loaders).allMatch(loader -> loader.get() == null);
        });

        stage.restartBroker();
        Replica next = service.start();
        stage.client(Notes.class).send("after");
        assertThat(next.awaitText("after")).contains("after");
    }

    /** Unlike a journal it keeps no message, which would keep its deployment. */
    @ApplicationScoped
    class Forgetful {
        @EventPattern(Notes.PATTERN)
        void on(Note note) {}

        void lost(@Observes Undeliverable event) {}
    }
}
