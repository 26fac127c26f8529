package dev.waybill.internal.cdi;

import jakarta.enterprise.context.Dependent;
import jakarta.enterprise.context.spi.CreationalContext;
import jakarta.enterprise.inject.spi.AnnotatedType;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanAttributes;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/** Has the container decorate a client, through a generated class that forwards each method to it. */
public final class DecoratedClient {
    private static final String TARGET = "target";
    private static final Method CONSTRUCTOR = Method.getMethod("void <init>()");
    private static final Method HANDED_OVER = Method.getMethod("Object handedOver()");
    /** The container calls the constructor itself, and then hides the instance behind its decorators. */
    private static final ThreadLocal<@Nullable Object> HANDOVER = new ThreadLocal<>();

    private final Bean<?> bean;

    DecoratedClient(Class<?> client, Set<Annotation> qualifiers, BeanManager manager) {
        try {
            bean = beanOf(forwarderOf(client), qualifiers, manager);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("Cannot decorate " + client.getName() + "; open its package to Waybill", e);
        }
    }

    /** The client that the instance under construction forwards to. */
    public static @Nullable Object handedOver() {
        return HANDOVER.get();
    }

    Object decorate(Object client, CreationalContext<?> context, BeanManager manager) {
        Object outer = HANDOVER.get();
        HANDOVER.set(client);
        try {
            return manager.getReference(bean, Object.class, context);
        } finally {
            HANDOVER.set(outer);
        }
    }

    /** Weld builds its chain of decorators from a bean's types, so the forwarder needs a bean of its own. */
    private static <F> Bean<F> beanOf(Class<F> forwarder, Set<Annotation> qualifiers, BeanManager manager) {
        AnnotatedType<F> type = manager.createAnnotatedType(forwarder);
        return manager.createBean(
                new Attributes<F>(type.getTypeClosure(), qualifiers), forwarder, BeanArchives.factoryIn(manager, type));
    }

    private static synchronized Class<?> forwarderOf(Class<?> client) throws IllegalAccessException {
        String name = client.getName() + "$WaybillForwarder";
        MethodHandles.Lookup beside = MethodHandles.privateLookupIn(client, MethodHandles.lookup());
        try {
            return beside.findClass(name);
        } catch (ClassNotFoundException notYet) {
            return beside.defineClass(generate(client, Type.getObjectType(name.replace('.', '/'))));
        }
    }

    private static byte[] generate(Class<?> client, Type self) {
        Type clientType = Type.getType(client);
        Type object = Type.getType(Object.class);
        ClassWriter type = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        String[] interfaces = {clientType.getInternalName()};
        type.visit(Opcodes.V17, Opcodes.ACC_PUBLIC, self.getInternalName(), null, object.getInternalName(), interfaces);
        type.visitField(Opcodes.ACC_PRIVATE, TARGET, object.getDescriptor(), null, null);
        define(type, CONSTRUCTOR, code -> {
            code.dup();
            code.invokeConstructor(object, CONSTRUCTOR);
            code.invokeStatic(Type.getType(DecoratedClient.class), HANDED_OVER);
            code.putField(self, TARGET, object);
        });
        Arrays.stream(client.getMethods())
                .filter(method -> !Modifier.isStatic(method.getModifiers()))
                .map(Method::getMethod)
                .distinct()
                .forEach(method -> define(type, method, code -> {
                    code.getField(self, TARGET, object);
                    code.checkCast(clientType);
                    code.loadArgs();
                    code.invokeInterface(clientType, method);
                }));
        return type.toByteArray();
    }

    /** The body begins with {@code this} on the stack, and ends with the result there. */
    private static void define(ClassWriter type, Method method, Consumer<GeneratorAdapter> body) {
        GeneratorAdapter code = new GeneratorAdapter(Opcodes.ACC_PUBLIC, method, null, null, type);
        code.loadThis();
        body.accept(code);
        code.returnValue();
        code.endMethod();
    }

    private record Attributes<F>(Set<java.lang.reflect.Type> getTypes, Set<Annotation> getQualifiers)
            implements BeanAttributes<F> {
        @Override
        public Class<? extends Annotation> getScope() {
            return Dependent.class;
        }

        @Override
        public @Nullable String getName() {
            return null;
        }

        @Override
        public Set<Class<? extends Annotation>> getStereotypes() {
            return Set.of();
        }

        @Override
        public boolean isAlternative() {
            return false;
        }
    }
}
