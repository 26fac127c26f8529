package dev.waybill.console.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.DeadLetter;
import dev.waybill.Headers;
import dev.waybill.Settlement;
import dev.waybill.spi.StoredDeadLetter;
import dev.waybill.spi.Wire;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

final class Letters {
    static final Instant NOON = Instant.parse("2030-01-31T12:00:00Z");

    private Letters() {}

    static DeadLetter of(int key, String error, Instant time, Map<String, String> headers) {
        Map<String, String> all = new HashMap<>(headers);
        all.putAll(Wire.deathHeaders(new Settlement.Dead("attempts-exhausted", error), 5, time));
        return new StoredDeadLetter(Integer.toString(key), Headers.of(all), "{}".getBytes(UTF_8));
    }
}
