package dev.waybill.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.InvalidMessageException;
import dev.waybill.OutboundMessage;
import dev.waybill.internal.contract.Contract;
import dev.waybill.internal.contract.Names;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The headers of a message that is being put together. */
final class OutboundHeaders implements OutboundMessage {
    private static final int MAX_HEADERS = 64;
    private static final int MAX_HEADER_BYTES = 32 * 1024;

    private final Contract contract;
    private final Map<String, String> headers = new HashMap<>();

    OutboundHeaders(Contract contract) {
        this.contract = contract;
    }

    @Override
    public String pattern() {
        return contract.pattern();
    }

    @Override
    public int version() {
        return contract.version();
    }

    @Override
    public @Nullable String header(String name) {
        return headers.get(spelling(name));
    }

    @Override
    public void setHeader(String name, String value) {
        Names.checkUserHeader(name).ifPresent(problem -> {
            throw new InvalidMessageException(problem);
        });
        setChecked(name, requireNonNull(value, name));
    }

    /** For a name that deployment has checked. */
    void setChecked(String name, String value) {
        headers.put(spelling(name), value);
        if (headers.size() > MAX_HEADERS) {
            throw new InvalidMessageException("A message has at most " + MAX_HEADERS + " headers of its own");
        }
    }

    /** The user's headers, checked for size, with Waybill's. */
    Map<String, String> seal(Map<String, String> own) {
        long bytes = 0;
        for (Map.Entry<String, String> header : headers.entrySet()) {
            bytes += header.getKey().length() + header.getValue().getBytes(UTF_8).length;
        }
        if (bytes > MAX_HEADER_BYTES) {
            throw new InvalidMessageException(
                    "The headers have " + bytes + " bytes, and the limit is " + MAX_HEADER_BYTES);
        }
        headers.putAll(own);
        return headers;
    }

    private String spelling(String name) {
        for (String present : headers.keySet()) {
            if (present.equalsIgnoreCase(name)) {
                return present;
            }
        }
        return name;
    }
}
