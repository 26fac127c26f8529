package dev.waybill.bench.measure;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.PositiveOrZero;
import java.util.List;
import java.util.stream.IntStream;

/** The payload. Its number proves that no message was skipped. */
public record Order(@PositiveOrZero int seq, @NotBlank String customer, long cents, List<Line> lines) {
    public static final int USUAL_BYTES = 204;

    private static final int EMPTY_BYTES = 70;
    private static final int LINE_BYTES = 67;
    private static final int SEQ_OFFSET = "{\"seq\":".length();

    /** One line of an order. */
    public record Line(String sku, int quantity, double weight, boolean gift) {}

    /** An order whose JSON has about this many bytes: at the usual size a flat one, and otherwise mostly lines. */
    public static Order ofSize(int bytes) {
        if (bytes == USUAL_BYTES) {
            return new Order(0, "customer-" + "x".repeat(bytes - EMPTY_BYTES + 9), 123_456, List.of());
        }
        List<Line> lines = IntStream.range(0, (bytes - EMPTY_BYTES) / LINE_BYTES)
                .mapToObj(i -> new Line("sku-" + (100_000_000 + i), 1 + i % 9, 0.25 + i % 7, i % 3 == 0))
                .toList();
        int rest = (bytes - EMPTY_BYTES) % LINE_BYTES;
        return new Order(0, "customer-" + "x".repeat(rest), 123_456, lines);
    }

    /** The order of this trial's size. */
    public static Order sample() {
        return ofSize(Setup.number("size", USUAL_BYTES));
    }

    public Order numbered(int number) {
        return new Order(number, customer, cents, lines);
    }

    /** Reads the number without decoding, for the bare clients, which stand for the limit. */
    public static int seqOf(byte[] json) {
        int seq = 0;
        for (int i = SEQ_OFFSET; json[i] != ','; i++) {
            seq = seq * 10 + json[i] - '0';
        }
        return seq;
    }
}
