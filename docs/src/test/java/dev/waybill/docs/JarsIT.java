package dev.waybill.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reads the jars that this build has made. */
@Tag("extended")
class JarsIT {
    static List<Library> libraries() {
        return Library.in(Page.ROOT);
    }

    @Test
    void theBomListsEveryLibrary() {
        assertThat(Library.select(Page.ROOT.resolve("bom"), "dependencyManagement/dependencies/dependency/artifactId"))
                .hasSameElementsAs(libraries().stream().map(Library::artifact).toList());
    }

    @ParameterizedTest
    @MethodSource("libraries")
    void aJarIsAModuleNamedAfterItsTopPackage(Library library) {
        ModuleDescriptor module = module(library);

        assertThat(module.name()).isEqualTo(Collections.min(module.packages()));
    }

    @ParameterizedTest
    @MethodSource("libraries")
    @DisabledIfSystemProperty(named = "quick", matches = ".*", disabledReason = "-Dquick makes no such jars")
    void everyClassHasItsSourceAndEveryPackageButTheInternalOnesItsJavadoc(Library library) throws IOException {
        List<String> sources = entries(library.jar("")).stream()
                .filter(name -> name.matches("[^$]+\\.class"))
                .map(name -> name.replace(".class", ".java"))
                .toList();
        List<String> summaries = module(library).packages().stream()
                .filter(name -> !name.contains(".internal"))
                .map(name -> name.replace('.', '/') + "/package-summary.html")
                .toList();

        assertThat(entries(library.jar("-sources"))).containsAll(sources);
        assertThat(entries(library.jar("-javadoc")))
                .containsAll(summaries)
                .noneMatch(name -> name.contains("/internal/"));
    }

    private static ModuleDescriptor module(Library library) {
        assertThat(library.jar("")).exists();
        return ModuleFinder.of(library.jar("")).findAll().iterator().next().descriptor();
    }

    private static List<String> entries(Path jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            return zip.stream().map(ZipEntry::getName).toList();
        }
    }
}
