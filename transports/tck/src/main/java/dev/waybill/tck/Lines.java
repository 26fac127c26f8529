package dev.waybill.tck;

import dev.waybill.EventPattern;
import dev.waybill.MessageClient;
import dev.waybill.OrderingKey;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Sends notes such as {@code a0} and {@code a1}, whose letters are their ordering key. */
@MessageClient
interface Lines {
    @EventPattern(Notes.PATTERN)
    CompletionStage<Void> publish(@OrderingKey String key, Note note);

    /** Pipelines the notes, and returns when all are confirmed. */
    default void send(List<String> texts) {
        texts.stream()
                .map(text -> publish(keyOf(text), new Note(text)))
                .toList()
                .forEach(Patience::resultOf);
    }

    default void send(String... texts) {
        send(List.of(texts));
    }

    static Service service(Stage stage) {
        return stage.service("billing", Notes.Handler.class).queues("ordered", true);
    }

    static String keyOf(String text) {
        return text.replaceAll("[0-9]", "");
    }

    /** So many notes, which take turns among the first so many letters. */
    static List<String> mixed(int keys, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> Character.toString('a' + i % keys) + i / keys)
                .toList();
    }

    static Map<String, List<String>> byKey(List<String> texts) {
        return texts.stream().collect(Collectors.groupingBy(Lines::keyOf));
    }
}
