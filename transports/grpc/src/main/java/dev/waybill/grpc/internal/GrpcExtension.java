package dev.waybill.grpc.internal;

import static java.util.Objects.requireNonNull;

import dev.waybill.grpc.GrpcCall;
import dev.waybill.grpc.GrpcClient;
import dev.waybill.grpc.GrpcService;
import dev.waybill.internal.cdi.AddOn;
import dev.waybill.internal.cdi.SyntheticBeans;
import dev.waybill.internal.contract.Types;
import dev.waybill.internal.runtime.Participant;
import io.grpc.Channel;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.RequestScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeforeBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.inject.spi.ProcessAnnotatedType;
import jakarta.enterprise.inject.spi.ProcessBeanAttributes;
import jakarta.enterprise.inject.spi.ProcessInjectionPoint;
import jakarta.enterprise.inject.spi.ProcessManagedBean;
import jakarta.enterprise.inject.spi.WithAnnotations;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds services and client injection points, and adds them to Waybill's deployment. */
public class GrpcExtension implements Extension {
    private record Wanted(Type type, GrpcClient name) {}

    private final Set<Bean<?>> services = ConcurrentHashMap.newKeySet();
    private final Set<Wanted> wanted = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Channels channels;

    void addMiddleware(@Observes BeforeBeanDiscovery event) {
        event.addAnnotatedType(RequestDeadline.class, "waybill-grpc-deadline").add(ApplicationScoped.Literal.INSTANCE);
    }

    <T> void allowInterceptors(@Observes @WithAnnotations(GrpcService.class) ProcessAnnotatedType<T> event) {
        event.setAnnotatedType(new WithoutBindService<>(event.getAnnotatedType()));
    }

    /** The generated bindService is final. Called on the proxy, it binds the proxy, which is just what is needed. */
    void allowProxy(@Observes ProcessBeanAttributes<?> event) {
        if (event.getBeanAttributes().getStereotypes().contains(GrpcService.class)) {
            event.ignoreFinalMethods();
        }
    }

    <T> void bean(@Observes ProcessManagedBean<T> event) {
        if (event.getBean().getStereotypes().contains(GrpcService.class)) {
            services.add(event.getBean());
        }
        // The parameters of message handlers are no injection points to the container.
        event.getAnnotatedBeanClass().getMethods().stream()
                .flatMap(method -> method.getParameters().stream())
                .forEach(parameter -> want(parameter.getBaseType(), parameter.getAnnotations()));
    }

    void injectionPoint(@Observes ProcessInjectionPoint<?, ?> event) {
        want(event.getInjectionPoint().getType(), event.getInjectionPoint().getQualifiers());
    }

    void addBeans(@Observes AfterBeanDiscovery event) {
        for (Wanted client : wanted) {
            SyntheticBeans.add(event, getClass(), client.type(), client.name(), Dependent.class, () -> stub(client));
        }
        AddOn addOn = this::deploy;
        SyntheticBeans.add(event, getClass(), AddOn.class, Default.Literal.INSTANCE, Dependent.class, () -> addOn);
        SyntheticBeans.add(
                event, getClass(), GrpcCall.class, Default.Literal.INSTANCE, RequestScoped.class, ServedCall::current);
    }

    private void want(Type type, Set<Annotation> annotations) {
        for (Annotation annotation : annotations) {
            if (annotation instanceof GrpcClient name) {
                wanted.add(new Wanted(Types.injected(type), name));
            }
        }
    }

    private List<Participant> deploy(AddOn.Context context) {
        for (Wanted client : wanted) {
            if (!client.type().equals(Channel.class)
                    && stubFactory(client.type()).isEmpty()) {
                context.problems()
                        .add(
                                "@GrpcClient(\"" + client.name().value() + "\") "
                                        + client.type().getTypeName(),
                                "is neither a generated stub nor io.grpc.Channel; inject one of those");
            }
        }
        EventLoops loops = new EventLoops(context.threads());
        Channels opened = new Channels(
                wanted.stream().map(client -> client.name().value()).collect(Collectors.toSet()), loops, context);
        channels = opened;
        List<Participant> participants = new ArrayList<>(List.of(loops, opened));
        if (!services.isEmpty()) {
            participants.add(
                    new GrpcServer(new ServerKeys(context.settings()), Services.of(services, context), loops, context));
        }
        return participants;
    }

    private Object stub(Wanted client) {
        Channel channel = new LazyChannel(() -> requireNonNull(channels, "Waybill is not deployed yet")
                .get(client.name().value()));
        try {
            Optional<Method> factory = stubFactory(client.type());
            return factory.isPresent() ? factory.get().invoke(null, channel) : channel;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot make a " + client.type().getTypeName(), e);
        }
    }

    /** Generated code has a static method for each kind of stub, in the class around them. */
    private static Optional<Method> stubFactory(Type stub) {
        return Stream.ofNullable(Types.raw(stub).getEnclosingClass())
                .flatMap(outer -> Arrays.stream(outer.getMethods()))
                .filter(method -> Modifier.isStatic(method.getModifiers())
                        && method.getReturnType().equals(stub)
                        && Arrays.equals(method.getParameterTypes(), new Class<?>[] {Channel.class}))
                .findFirst();
    }
}
