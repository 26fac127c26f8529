package dev.waybill.internal.server;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads descriptors. */
final class Xml {
    private Xml() {}

    /** The text of each element that the path selects. A malformed document has none. */
    static List<String> texts(byte[] document, String path) {
        try {
            DocumentBuilder parser = DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder();
            // An old web.xml names a DTD, which must not be fetched.
            parser.setEntityResolver((publicId, systemId) -> new InputSource(new StringReader("")));
            parser.setErrorHandler(new DefaultHandler());
            Object parsed = parser.parse(new ByteArrayInputStream(document));
            NodeList found = (NodeList)
                    XPathFactory.newDefaultInstance().newXPath().evaluate(path, parsed, XPathConstants.NODESET);
            return IntStream.range(0, found.getLength())
                    .mapToObj(index -> found.item(index).getTextContent().strip())
                    .toList();
        } catch (SAXException | IOException malformed) {
            return List.of();
        } catch (ParserConfigurationException | XPathExpressionException e) {
            throw new IllegalStateException("The JDK's XML parser cannot be used", e);
        }
    }
}
