package dev.waybill;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayersTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.waybill");

    /** Each row may use only the rows above it. */
    private static final List<List<String>> ROWS = List.of(
            List.of("dev.waybill"),
            List.of("dev.waybill.spi"),
            internal("report", "time"),
            internal("threads", "contract", "config"),
            internal("json"),
            internal("codec", "transaction"),
            internal("content"),
            internal("plan", "memory"),
            internal("connection"),
            internal("dispatch"),
            internal("consume", "client"),
            internal("deadletter", "control"),
            internal("runtime"),
            internal("health", "server"),
            internal("cdi"));

    private static List<String> internal(String... names) {
        return Stream.of(names).map(name -> "dev.waybill.internal." + name).toList();
    }

    @Test
    void everyPackageHasARow() {
        assertThat(MAIN.stream().map(type -> type.getPackageName()).distinct())
                .containsExactlyInAnyOrderElementsOf(
                        ROWS.stream().flatMap(List::stream).toList());
    }

    @Test
    void packagesUseOnlyTheRowsAboveThem() {
        for (int row = 0; row < ROWS.size(); row++) {
            for (String name : ROWS.get(row)) {
                String[] forbidden = ROWS.subList(row, ROWS.size()).stream()
                        .flatMap(List::stream)
                        .filter(other -> !other.equals(name))
                        .toArray(String[]::new);
                noClasses()
                        .that()
                        .resideInAPackage(name)
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(forbidden)
                        .check(MAIN);
            }
        }
        slices().matching("dev.waybill.(**)").should().beFreeOfCycles().check(MAIN);
    }

    @Test
    void onlyTheOuterRowsKnowTheContainer() {
        noClasses()
                .that()
                .resideOutsideOfPackages("dev.waybill", "..cdi", "..health", "..server")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("jakarta.enterprise..", "jakarta.inject..", "org.eclipse.microprofile.health..")
                .check(MAIN);
    }
}
