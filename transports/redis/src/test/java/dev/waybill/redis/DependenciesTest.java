package dev.waybill.redis;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.CanBeAnnotated.Predicates.annotatedWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.properties.CanBeAnnotated;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class DependenciesTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.waybill.redis");

    @Test
    void nothingThatJedisMarksExperimentalOrInternalIsUsed() {
        DescribedPredicate<CanBeAnnotated> unstable = annotatedWith("redis.clients.jedis.annots.Experimental")
                .or(annotatedWith("redis.clients.jedis.annots.Internal"));

        noClasses()
                .should()
                .dependOnClassesThat(unstable)
                .orShould()
                .accessTargetWhere(target(unstable))
                .check(MAIN);
    }

    @Test
    void nothingInternalToTheCoreIsUsed() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.waybill.internal..")
                .check(MAIN);
    }
}
