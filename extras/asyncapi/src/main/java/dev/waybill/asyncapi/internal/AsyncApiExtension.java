package dev.waybill.asyncapi.internal;

import static java.util.Objects.requireNonNull;

import dev.waybill.asyncapi.AsyncApi;
import dev.waybill.internal.cdi.AddOn;
import dev.waybill.internal.cdi.SyntheticBeans;
import dev.waybill.internal.config.Section;
import dev.waybill.internal.config.Values;
import dev.waybill.internal.runtime.Participant;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Adds the {@link AsyncApi} bean. */
public class AsyncApiExtension implements Extension {
    private @Nullable Supplier<String> builder;
    private @Nullable String json;

    void addBeans(@Observes AfterBeanDiscovery event) {
        AddOn addOn = this::deploy;
        AsyncApi api = this::json;
        SyntheticBeans.add(event, getClass(), AddOn.class, Default.Literal.INSTANCE, Dependent.class, () -> addOn);
        SyntheticBeans.add(event, getClass(), AsyncApi.class, Default.Literal.INSTANCE, Dependent.class, () -> api);
    }

    private synchronized List<Participant> deploy(AddOn.Context context) {
        Section root = context.settings().root();
        String title = root.get("asyncapi.title", Values::text)
                .or(() -> root.get("group", Values::text))
                .orElse("Application");
        String version = root.get("asyncapi.version", Values::text).orElse("1.0.0");
        builder = () -> new Document(context).write(title, version).toPrettyString();
        return List.of();
    }

    private synchronized String json() {
        if (json == null) {
            json = requireNonNull(builder, "Waybill is not deployed yet").get();
        }
        return json;
    }
}
