package dev.waybill.internal.server;

import static java.util.Objects.requireNonNullElse;

import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The files in which WildFly looks for a WAR's annotations: its own and its libraries'. */
record WarContents(ServletContext context) {
    /** Sees one file. It may read the stream, and does not close it. */
    interface Visitor {
        void visit(String path, InputStream content, boolean inLibrary) throws IOException;
    }

    void forEachFile(Visitor visitor) throws IOException {
        walk("/WEB-INF/classes/", visitor);
        walk("/META-INF/maven/", visitor);
        for (String library : children("/WEB-INF/lib/")) {
            if (library.endsWith(".jar")) {
                unzip(context.getResourceAsStream(library), visitor);
            }
        }
    }

    boolean setsParameter(String name) throws IOException {
        for (String descriptor : List.of("/WEB-INF/web.xml", "/WEB-INF/jboss-web.xml")) {
            try (InputStream xml = context.getResourceAsStream(descriptor)) {
                if (xml != null
                        && Xml.texts(xml.readAllBytes(), "/*/context-param/param-name")
                                .contains(name)) {
                    return true;
                }
            }
        }
        return false;
    }

    private void walk(String directory, Visitor visitor) throws IOException {
        for (String path : children(directory)) {
            if (path.endsWith("/")) {
                walk(path, visitor);
            } else {
                try (InputStream content = context.getResourceAsStream(path)) {
                    visitor.visit(path, content, false);
                }
            }
        }
    }

    private Set<String> children(String directory) {
        return new TreeSet<>(requireNonNullElse(context.getResourcePaths(directory), Set.<String>of()));
    }

    private static void unzip(InputStream jar, Visitor visitor) throws IOException {
        try (ZipInputStream entries = new ZipInputStream(jar)) {
            for (ZipEntry entry = entries.getNextEntry(); entry != null; entry = entries.getNextEntry()) {
                visitor.visit("/" + entry.getName(), entries, true);
            }
        }
    }
}
