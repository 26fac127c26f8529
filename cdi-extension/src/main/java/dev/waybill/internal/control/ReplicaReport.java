package dev.waybill.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.waybill.QueueInfo;
import dev.waybill.ReplicaInfo;
import dev.waybill.spi.Text;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A replica's answer as words: its host, and one for each queue. A later release may add fields at the end of a word. */
final class ReplicaReport {
    private ReplicaReport() {}

    static List<String> write(String host, List<QueueInfo> queues) {
        List<String> words = new ArrayList<>(List.of(word("host", host)));
        for (QueueInfo queue : queues) {
            words.add(word(
                    queue.name(),
                    queue.kind(),
                    queue.transport(),
                    queue.state(),
                    queue.pausedBy().stream().map(Enum::name).collect(Collectors.joining(" ")),
                    requireNonNullElse(queue.trouble(), ""),
                    queue.inHand(),
                    queue.processed(),
                    queue.failed()));
        }
        return words;
    }

    /** It leaves out a queue that it cannot read, such as one in a state that this release lacks. */
    static ReplicaInfo read(String sender, List<String> words) {
        String host = "";
        List<QueueInfo> queues = new ArrayList<>();
        for (int i = 0; i < words.size(); i++) {
            try {
                List<String> fields = Arrays.stream(words.get(i).split(",", -1))
                        .map(field -> Text.line(URLDecoder.decode(field, UTF_8)))
                        .toList();
                if (i == 0) {
                    host = fields.get(1);
                } else {
                    queues.add(queue(fields));
                }
            } catch (IllegalArgumentException | IndexOutOfBoundsException unreadable) {
                // The rest of the report is still of use.
            }
        }
        return new ReplicaInfo(Text.line(sender), host, false, queues);
    }

    private static QueueInfo queue(List<String> fields) {
        return new QueueInfo(
                fields.get(0),
                QueueInfo.Kind.valueOf(fields.get(1)),
                fields.get(2),
                QueueInfo.State.valueOf(fields.get(3)),
                Arrays.stream(fields.get(4).split(" ", -1))
                        .filter(reason -> !reason.isEmpty())
                        .map(QueueInfo.PauseReason::valueOf)
                        .collect(Collectors.toSet()),
                fields.get(5).isEmpty() ? null : fields.get(5),
                Integer.parseInt(fields.get(6)),
                Long.parseLong(fields.get(7)),
                Long.parseLong(fields.get(8)),
                OptionalLong.empty(),
                OptionalLong.empty());
    }

    private static String word(Object... fields) {
        return Stream.of(fields)
                .map(field -> URLEncoder.encode(field.toString(), UTF_8))
                .collect(Collectors.joining(","));
    }
}
