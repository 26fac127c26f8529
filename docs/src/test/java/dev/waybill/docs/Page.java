package dev.waybill.docs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.node.Code;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** A parsed Markdown file. */
record Page(Path file, Node document) {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

    private static final Parser PARSER = Parser.builder()
            .extensions(List.of(TablesExtension.create()))
            .includeSourceSpans(IncludeSourceSpans.BLOCKS)
            .build();

    static Page read(Path file) {
        try {
            return new Page(file, PARSER.parse(Files.readString(file)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Page named(String name) {
        return read(ROOT.resolve("docs").resolve(name + ".md"));
    }

    /** The pages at the top of the repository, and those of the manual. */
    static List<Page> all() throws IOException {
        try (Stream<Path> top = Files.list(ROOT);
                Stream<Path> manual = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(top, manual)
                    .filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .map(Page::read)
                    .toList();
        }
    }

    <T extends Node> List<T> find(Class<T> type) {
        return find(document, type);
    }

    static <T extends Node> List<T> find(Node within, Class<T> type) {
        return tree(within).filter(type::isInstance).map(type::cast).toList();
    }

    /** What a reader sees of a heading or a cell. */
    static String text(Node node) {
        return tree(node)
                .map(part -> part instanceof Text text
                        ? text.getLiteral()
                        : part instanceof Code code ? code.getLiteral() : "")
                .collect(Collectors.joining());
    }

    private static Stream<Node> tree(Node node) {
        Stream<Node> children = Stream.iterate(node.getFirstChild(), child -> child != null, Node::getNext);
        return Stream.concat(Stream.of(node), children.flatMap(Page::tree));
    }

    @Override
    public String toString() {
        return ROOT.relativize(file).toString();
    }
}
