package dev.waybill.grpc.internal;

import dev.waybill.internal.cdi.AccessRule;
import dev.waybill.internal.cdi.AddOn;
import dev.waybill.internal.contract.Annotations;
import dev.waybill.spi.Failures;
import io.grpc.BindableService;
import io.grpc.ServerServiceDefinition;
import io.grpc.stub.StreamObserver;
import jakarta.enterprise.inject.spi.Bean;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Binds the service beans, and checks them. */
final class Services {
    private static final Set<String> BUILT_IN = Set.of("grpc.health.v1.Health", "grpc.reflection.v1.ServerReflection");

    private Services() {}

    static List<ServerServiceDefinition> of(Set<Bean<?>> beans, AddOn.Context context) {
        Map<String, String> owners = new HashMap<>();
        BUILT_IN.forEach(name -> owners.put(name, "Waybill"));
        List<ServerServiceDefinition> services = new ArrayList<>();
        for (Bean<?> bean : beans.stream()
                .sorted(Comparator.comparing(each -> each.getBeanClass().getName()))
                .toList()) {
            String where = bean.getBeanClass().getName();
            if (!BindableService.class.isAssignableFrom(bean.getBeanClass())) {
                context.problems().add(where, "has @GrpcService but is no service; extend a generated ...ImplBase");
                continue;
            }
            checkAccess(bean.getBeanClass(), problem -> context.problems().add(where, problem));
            try {
                ServerServiceDefinition service =
                        ((BindableService) context.beans().instance(bean, bean.getBeanClass())).bindService();
                String name = service.getServiceDescriptor().getName();
                String other = owners.putIfAbsent(name, where);
                if (other != null) {
                    context.problems()
                            .add(
                                    where,
                                    "duplicate gRPC service '" + name + "', also served by " + other + "; keep one");
                }
                services.add(service);
            } catch (RuntimeException e) {
                context.problems()
                        .add(where, "cannot be served (" + Failures.summary(e) + "); make it a proxyable bean");
            }
        }
        return services;
    }

    private static void checkAccess(Class<?> service, Consumer<String> report) {
        for (Method method : service.getMethods()) {
            if (Arrays.asList(method.getParameterTypes()).contains(StreamObserver.class)) {
                AccessRule.of(List.of(Annotations.on(method), Annotations.on(method.getDeclaringClass())))
                        .ifPresent(rule -> report.accept("has " + rule.annotation() + ", which nothing enforces on a"
                                + " gRPC call; check callers in a ServerInterceptor bean, and use @PermitAll"));
            }
        }
    }
}
