package dev.waybill.internal.contract;

/** What a sender and a handler agree on. */
public record Contract(String pattern, int version, String content) {
    @Override
    public String toString() {
        return pattern + " v" + version + " " + content;
    }
}
