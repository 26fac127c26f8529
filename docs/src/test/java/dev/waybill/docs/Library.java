package dev.waybill.docs;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** A module whose jar is published. */
record Library(Path directory, String artifact, String version) {
    /** Those of a checkout: the modules that its build installs, apart from the BOM. */
    static List<Library> in(Path root) {
        String version = select(root, "version").get(0);
        return select(root, "modules/module").stream()
                .map(root::resolve)
                .filter(module -> select(module, "packaging").isEmpty())
                .filter(module ->
                        !select(module, "properties/maven.install.skip").contains("true"))
                .map(module -> new Library(module, select(module, "artifactId").get(0), version))
                .toList();
    }

    /** The texts at a path below {@code project} in a module's pom. */
    static List<String> select(Path module, String path) {
        String anyNamespace = ("/project/" + path).replaceAll("[\\w.]+", "*[local-name()='$0']");
        InputSource pom = new InputSource(module.resolve("pom.xml").toUri().toString());
        try {
            NodeList nodes = (NodeList)
                    XPathFactory.newDefaultInstance().newXPath().evaluate(anyNamespace, pom, XPathConstants.NODESET);
            return IntStream.range(0, nodes.getLength())
                    .mapToObj(i -> nodes.item(i).getTextContent())
                    .toList();
        } catch (XPathExpressionException e) {
            throw new IllegalStateException("Cannot read the pom in " + module, e);
        }
    }

    String jarName(String suffix) {
        return artifact + "-" + version + suffix + ".jar";
    }

    Path jar(String suffix) {
        return directory.resolve("target").resolve(jarName(suffix));
    }

    @Override
    public String toString() {
        return artifact;
    }
}
