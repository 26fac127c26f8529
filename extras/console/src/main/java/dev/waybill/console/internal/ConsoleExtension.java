package dev.waybill.console.internal;

import dev.waybill.console.ConsoleApplication;
import dev.waybill.internal.cdi.AddOn;
import dev.waybill.internal.cdi.SyntheticBeans;
import dev.waybill.internal.config.Libraries;
import dev.waybill.internal.config.Section;
import dev.waybill.internal.runtime.Participant;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.AfterTypeDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.ws.rs.core.Application;
import java.lang.reflect.Modifier;
import java.util.List;

/** Checks the console's keys with the rest of the configuration, and makes room for its JAX-RS application. */
public class ConsoleExtension implements Extension {
    private volatile Tokens tokens = new Tokens(null, null);
    private volatile boolean hasConsole;
    private volatile boolean hasOwnApplication;

    void application(@Observes ProcessAnnotatedType<? extends Application> event) {
        Class<?> type = event.getAnnotatedType().getJavaClass();
        if (type == ConsoleApplication.class) {
            hasConsole = true;
        } else if (!Modifier.isAbstract(type.getModifiers())) {
            hasOwnApplication = true;
        }
    }

    /** Helidon makes an application of the user's resources only if it finds no other. An empty one gets them all too. */
    void keepDefaultApplication(@Observes AfterTypeDiscovery event) {
        if (hasConsole && !hasOwnApplication && Libraries.has("io.helidon.microprofile.server.JaxRsCdiExtension")) {
            event.addAnnotatedType(Application.class, "waybill-default-application")
                    .add(Dependent.Literal.INSTANCE);
        }
    }

    void addBeans(@Observes AfterBeanDiscovery event) {
        AddOn addOn = this::deploy;
        SyntheticBeans.add(event, getClass(), AddOn.class, Default.Literal.INSTANCE, Dependent.class, () -> addOn);
        SyntheticBeans.add(event, getClass(), Tokens.class, Default.Literal.INSTANCE, Dependent.class, () -> tokens);
    }

    private List<Participant> deploy(AddOn.Context context) {
        Section root = context.settings().root();
        String operator = root.get("console.token", Tokens::check).orElse(null);
        String viewer = root.get("console.viewer-token", Tokens::check).orElse(null);
        if (viewer != null && viewer.equals(operator)) {
            root.reject(
                    "console.viewer-token",
                    "is also waybill.console.token, so viewers could change things; choose another");
        }
        tokens = new Tokens(operator, viewer);
        return List.of();
    }
}
