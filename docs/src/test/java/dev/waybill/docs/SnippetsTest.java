package dev.waybill.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.ToolProvider;
import org.commonmark.node.FencedCodeBlock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnippetsTest {
    @Test
    void everyJavaSnippetCompiles(@TempDir Path classes) throws IOException {
        List<Snippet> snippets = Page.all().stream()
                .flatMap(page -> page.find(FencedCodeBlock.class).stream()
                        .filter(block -> block.getInfo().equals("java"))
                        .map(block -> new Snippet(page, block)))
                .toList();
        List<String> options = List.of("--release", "17", "-proc:none", "-d", classes.toString());
        StringWriter errors = new StringWriter();

        boolean compiled = ToolProvider.getSystemJavaCompiler()
                .getTask(errors, null, null, options, null, snippets)
                .call();

        assertThat(snippets).isNotEmpty();
        assertThat(compiled).withFailMessage(errors::toString).isTrue();
    }

    /** Spring is not on this class path. */
    @Test
    void theSpringSnippetsAreFromTheApplicationThatIsTested() throws IOException {
        String tested =
                Files.readString(Page.ROOT.resolve("interop/src/test/java/dev/waybill/interop/SpringShop.java"));

        assertThat(Page.named("migrating").find(FencedCodeBlock.class))
                .filteredOn(block -> block.getInfo().equals("java spring"))
                .isNotEmpty()
                .allSatisfy(block -> assertThat(tested).containsIgnoringWhitespaces(block.getLiteral()));
    }
}
