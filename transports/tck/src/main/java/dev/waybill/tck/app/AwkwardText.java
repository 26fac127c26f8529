package dev.waybill.tck.app;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;

/** Text for the properties of a transport's encodings. Its user adds jqwik. */
public final class AwkwardText {
    private AwkwardText() {}

    /** Any valid text, mixed with NULs, line feeds, surrogate pairs and these pieces, which mean something to the encoding. */
    public static Arbitrary<String> with(String... pieces) {
        return Arbitraries.oneOf(
                        Arbitraries.of(pieces),
                        Arbitraries.of("\0", "\n", "\ud83d\ude00"),
                        Arbitraries.strings().withCharRange('\0', (char) 0xD7FF).ofMaxLength(4))
                .list()
                .ofMaxSize(10)
                .map(parts -> String.join("", parts));
    }
}
