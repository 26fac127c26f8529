package dev.waybill.internal.contract;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;

/** Reads annotations from class files, where reflection would load the class, or drop an annotation whose type is missing. */
public final class ClassFiles {
    private static final int MAJOR_VERSION_OFFSET = 6;

    private ClassFiles() {}

    /** The descriptors of the annotations on a class, its fields, its methods and their parameters. */
    public static Set<String> annotationsOf(byte[] classFile) {
        // ASM refuses a class of a JDK that is newer than itself, though annotations are stored alike in all.
        byte[] readable = classFile.clone();
        ByteBuffer.wrap(readable).putShort(MAJOR_VERSION_OFFSET, (short) Opcodes.V17);
        ClassNode type = new ClassNode();
        new ClassReader(readable).accept(type, ClassReader.SKIP_CODE);

        List<@Nullable List<AnnotationNode>> places = new ArrayList<>();
        places.add(type.visibleAnnotations);
        type.fields.forEach(field -> places.add(field.visibleAnnotations));
        type.methods.forEach(method -> {
            places.add(method.visibleAnnotations);
            if (method.visibleParameterAnnotations != null) {
                places.addAll(Arrays.asList(method.visibleParameterAnnotations));
            }
        });
        return places.stream()
                .filter(Objects::nonNull)
                .flatMap(List::stream)
                .map(annotation -> annotation.desc)
                .collect(Collectors.toSet());
    }

    /** The names of the annotations of one package that a loaded class was compiled with. */
    public static List<String> annotationsOf(Class<?> type, String packageName) {
        String prefix = "L" + packageName.replace('.', '/') + "/";
        try (InputStream file = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            byte[] bytes = file == null ? new byte[0] : file.readAllBytes();
            if (!new String(bytes, ISO_8859_1).contains(prefix)) {
                return List.of();
            }
            return annotationsOf(bytes).stream()
                    .filter(descriptor -> descriptor.startsWith(prefix))
                    .map(descriptor -> descriptor.substring(prefix.length(), descriptor.length() - 1))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
