package dev.waybill.docs;

import java.net.URI;
import java.util.regex.Pattern;
import javax.tools.SimpleJavaFileObject;
import org.commonmark.node.FencedCodeBlock;

/** A block of Java as a source file, whose lines have the numbers that they have on the page. */
final class Snippet extends SimpleJavaFileObject {
    private static final Pattern TYPE = Pattern.compile("(?m)^(\\w+ )*(class|interface|record|enum) ");
    private static final String IMPORTS = """
            import static java.nio.charset.StandardCharsets.*;
            import static org.junit.jupiter.api.Assertions.*;
            import com.fasterxml.jackson.annotation.*;
            import dev.waybill.*;
            import dev.waybill.docs.Unshown.*;
            import dev.waybill.testkit.*;
            import jakarta.enterprise.context.*;
            import jakarta.enterprise.event.*;
            import jakarta.annotation.security.*;
            import jakarta.enterprise.inject.Produces;
            import jakarta.inject.*;
            import jakarta.inject.Named;
            import jakarta.persistence.EntityManager;
            import jakarta.persistence.EntityManagerFactory;
            import jakarta.persistence.Persistence;
            import jakarta.persistence.PersistenceContext;
            import jakarta.transaction.Transactional;
            import jakarta.validation.constraints.*;
            import java.lang.reflect.Type;
            import java.math.*;
            import java.nio.charset.*;
            import java.sql.*;
            import java.time.*;
            import java.util.*;
            import java.util.concurrent.*;
            import org.eclipse.microprofile.faulttolerance.*;
            import org.jboss.weld.junit5.auto.*;
            import org.junit.jupiter.api.*;
            """.replace('\n', ' ');

    private final Page page;
    private final String code;
    private final int linesBefore;

    Snippet(Page page, FencedCodeBlock block) {
        super(URI.create("snippet:/" + page + "/" + linesBefore(block)), Kind.SOURCE);
        this.page = page;
        this.code = block.getLiteral();
        this.linesBefore = linesBefore(block);
    }

    private static int linesBefore(FencedCodeBlock block) {
        return block.getSourceSpans().get(0).getLineIndex() + 1;
    }

    /** A block that names its package is a whole file, and gets no help. */
    @Override
    public String getCharContent(boolean ignoreEncodingErrors) {
        String placed = "\n".repeat(linesBefore) + code;
        if (code.startsWith("package ")) {
            return placed;
        }
        String head = "package " + page.toString().replaceAll("\\W", "_") + linesBefore + "; " + IMPORTS;
        return TYPE.matcher(code).find()
                ? head + placed
                : head + "class Statements extends dev.waybill.docs.Unshown { void run() throws Exception {" + placed
                        + "}}";
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
        return true;
    }

    @Override
    public String getName() {
        return page.toString();
    }
}
