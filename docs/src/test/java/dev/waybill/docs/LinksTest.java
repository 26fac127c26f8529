package dev.waybill.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.junit.jupiter.api.Test;

class LinksTest {
    @Test
    void everyRelativeLinkLeadsToAFileAndItsHeading() throws IOException {
        assertThat(Page.all().stream()
                        .flatMap(page ->
                                targets(page).filter(target -> !exists(target)).map(target -> page + " -> " + target)))
                .isEmpty();
    }

    @Test
    void theReadmeLinksToEveryPage() throws IOException {
        Page readme = Page.read(Page.ROOT.resolve("README.md"));

        assertThat(targets(readme).map(target -> Path.of(target.getPath())))
                .containsAll(Page.all().stream()
                        .map(Page::file)
                        .filter(file -> !file.equals(readme.file()))
                        .toList());
    }

    private static Stream<URI> targets(Page page) {
        return Stream.concat(
                        page.find(Link.class).stream().map(Link::getDestination),
                        page.find(Image.class).stream().map(Image::getDestination))
                .map(URI::create)
                .filter(link -> !link.isAbsolute())
                .map(page.file().toUri()::resolve);
    }

    private static boolean exists(URI target) {
        Path file = Path.of(target.getPath());
        return Files.exists(file)
                && (target.getFragment() == null || anchors(Page.read(file)).contains(target.getFragment()));
    }

    private static List<String> anchors(Page page) {
        IdGenerator ids = IdGenerator.builder().build();
        return page.find(Heading.class).stream()
                .map(heading -> ids.generateId(Page.text(heading)))
                .toList();
    }
}
