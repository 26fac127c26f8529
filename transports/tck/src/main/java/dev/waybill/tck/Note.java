package dev.waybill.tck;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.IntStream;

/** The payload of most tests. */
record Note(String text) {
    /** As Waybill writes it, for a text that needs no escapes. */
    static String json(String text) {
        return "{\"text\":\"" + text + "\"}";
    }

    static byte[] bytes(String text) {
        return json(text).getBytes(UTF_8);
    }

    static List<String> texts(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
    }
}
