package dev.waybill.internal.codec;

/** The values of {@code waybill.json}. */
public enum JsonLibrary {
    JACKSON,
    JSONB
}
