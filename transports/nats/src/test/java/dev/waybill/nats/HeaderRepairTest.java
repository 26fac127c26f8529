package dev.waybill.nats;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.nats.client.support.IncomingHeadersProcessor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class HeaderRepairTest {
    @Test
    void soundTrafficPassesUnchangedHoweverItIsCutUp() throws IOException {
        String traffic = "PING\r\n"
                + "MSG a 1 14\r\nHMSG a 1 9 9\r\n\r\n"
                + message("reply ", "NATS/1.0\r\nname: value\r\nempty:\r\n\r\n", "x".repeat(100_000))
                + message("reply ", "NATS/1.0\r\nlong:" + "x".repeat(100_000) + "\r\n\r\n", "")
                + message("", "NATS/1.0 503\r\n\r\n", "");

        for (int step : List.of(1, 7, 1 << 20)) {
            assertThat(filter(traffic, step)).isEqualTo(traffic);
        }
    }

    @Test
    void whateverTheHeaderTheClientCanParseItsRepairAndTheBodyIsKept() throws IOException {
        List<String> pieces = List.of("NATS/1.0", "\r\n", "\r\n", "\r", "\n", ":", " ", "a", "503", "\u00e9", "\0");
        Random random = new Random(1);
        for (int round = 0; round < 5000; round++) {
            String noise = random.ints(random.nextInt(8), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(Collectors.joining());
            String header = round % 2 == 0 ? noise : "NATS/1.0\r\n" + noise + "\r\n\r\n";

            String repaired = filter(message("reply ", header, "body"), 5);

            String block = repaired.substring(repaired.indexOf('\n') + 1, repaired.length() - "body\r\n".length());
            assertThat(repaired).isEqualTo(message("reply ", block, "body"));
            assertThat(new IncomingHeadersProcessor(block.getBytes(UTF_8)).getStatus())
                    .isNull();
        }
    }

    private static String message(String reply, String header, String body) {
        int size = header.getBytes(UTF_8).length;
        return "HMSG a 1 " + reply + size + " " + (size + body.length()) + "\r\n" + header + body + "\r\n";
    }

    private static String filter(String traffic, int step) throws IOException {
        String end = "PONG\r\n";
        HeaderRepair repair = new HeaderRepair(new ByteArrayInputStream((traffic + end).getBytes(UTF_8)) {
            @Override
            public synchronized int read(byte[] target, int offset, int length) {
                return super.read(target, offset, Math.min(length, step));
            }
        });
        StringBuilder read = new StringBuilder();
        byte[] chunk = new byte[step];
        while (read.indexOf(end, read.length() - end.length()) < 0) {
            read.append(new String(chunk, 0, repair.read(chunk, 0, step), ISO_8859_1));
        }
        return read.substring(0, read.length() - end.length());
    }
}
