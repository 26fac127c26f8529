package dev.waybill.examples.billing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.examples.probe.Greeter;
import dev.waybill.examples.probe.Notes;
import dev.waybill.examples.probe.ProbeClient;
import dev.waybill.examples.probe.ProbeHandlers;
import dev.waybill.examples.probe.ProbeServlet;
import dev.waybill.examples.probe.Schema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A WAR, JAR or EAR that a test puts together. */
final class Archive {
    private static final Path LIBRARIES = Path.of("target/billing/WEB-INF/lib");
    private static final Path CLASSES = Path.of("target/test-classes");

    private final String name;
    private final String classRoot;
    private final Map<String, byte[]> entries = new TreeMap<>();

    Archive(String name) {
        this.name = name;
        this.classRoot = name.endsWith(".war") ? "WEB-INF/classes/" : "";
    }

    /** The probe application, bundling Waybill as the example does. Its group is its name. */
    static Archive probe(String group, String url, String... moreConfig) throws IOException {
        return new Archive(group + ".war")
                .libraries("WEB-INF/lib/")
                .classes(
                        Notes.class,
                        ProbeClient.class,
                        ProbeHandlers.class,
                        ProbeServlet.class,
                        Schema.class,
                        Greeter.class)
                .resource("META-INF/services/" + Greeter.class.getName(), Greeter.Own.class.getName())
                .config(group, url, moreConfig);
    }

    String name() {
        return name;
    }

    Archive config(String group, String url, String... more) {
        List<String> lines = new ArrayList<>(List.of(
                "waybill.transport.url=" + url,
                "waybill.group=" + group,
                "waybill.consume=*",
                "waybill.queue.prefetch=16",
                "waybill.queue.retry-delay=100ms",
                "waybill.client.timeout=20s"));
        lines.addAll(List.of(more));
        return resource("META-INF/microprofile-config.properties", String.join("\n", lines));
    }

    /** Adds classes with their nested ones. */
    Archive classes(Class<?>... types) throws IOException {
        for (Class<?> type : types) {
            Path directory = CLASSES.resolve(type.getPackageName().replace('.', '/'));
            try (Stream<Path> files = Files.list(directory)) {
                for (Path file : files.toList()) {
                    if (file.getFileName().toString().matches(type.getSimpleName() + "[.$].*")) {
                        entries.put(classRoot + CLASSES.relativize(file), Files.readAllBytes(file));
                    }
                }
            }
        }
        return this;
    }

    Archive libraries(String directory) throws IOException {
        return libraries(directory, "");
    }

    /** Those whose names start with the prefix. */
    Archive libraries(String directory, String prefix) throws IOException {
        for (String jar : libraryNames()) {
            if (jar.startsWith(prefix)) {
                entries.put(directory + jar, Files.readAllBytes(LIBRARIES.resolve(jar)));
            }
        }
        return this;
    }

    static List<String> libraryNames() throws IOException {
        try (Stream<Path> jars = Files.list(LIBRARIES)) {
            return jars.map(jar -> jar.getFileName().toString()).toList();
        }
    }

    Archive resource(String path, String text) {
        return file(classRoot + path, text);
    }

    Archive file(String path, String text) {
        entries.put(path, text.getBytes(UTF_8));
        return this;
    }

    Archive nest(String directory, Archive inner) throws IOException {
        entries.put(directory + inner.name, inner.bytes());
        return this;
    }

    byte[] bytes() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.setLevel(0);
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                zip.write(entry.getValue());
            }
        }
        return bytes.toByteArray();
    }
}
