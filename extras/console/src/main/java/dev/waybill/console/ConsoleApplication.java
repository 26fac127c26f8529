package dev.waybill.console;

import dev.waybill.console.internal.Console;
import dev.waybill.console.internal.Entrance;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.spi.CDI;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.core.Application;
import jakarta.ws.rs.core.Feature;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Set;

/** Serves the console at {@code /waybill}. The container finds it; name it only where you list applications yourself. */
@ApplicationScoped
@ApplicationPath("/waybill")
public class ConsoleApplication extends Application {
    /** Helidon shares an instance with the user's applications unless it finds that same one here again. */
    private static final Set<Object> SINGLETONS = Set.of(rootResource(), new Entrance.Prefix());

    /** For the container. */
    public ConsoleApplication() {}

    @Override
    @SuppressWarnings("deprecation") // Nothing else takes an instance.
    public Set<Object> getSingletons() {
        return SINGLETONS;
    }

    /** Jersey would hold back the lines of progress, and warn that the proxy has no scope annotation. */
    @Override
    public Map<String, Object> getProperties() {
        return Map.of(
                "jersey.config.server.contentLength.buffer",
                0,
                "jersey.config.server.resource.validation.disable",
                true);
    }

    /** A proxy, which no scan of classes finds. It is a feature too, since Jersey warns of any instance that is no provider. */
    private static Object rootResource() {
        Entrance entrance = (headers, security, uri) ->
                CDI.current().select(Console.class).get().enter(headers, security, uri);
        return Proxy.newProxyInstance(
                Entrance.class.getClassLoader(),
                new Class<?>[] {Entrance.class, Feature.class},
                (proxy, method, arguments) ->
                        method.getDeclaringClass() == Feature.class ? true : method.invoke(entrance, arguments));
    }
}
