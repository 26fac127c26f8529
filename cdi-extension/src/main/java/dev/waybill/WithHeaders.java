package dev.waybill;

import org.jspecify.annotations.Nullable;

/** Anything with headers, so that one check serves messages and HTTP ({@code request::getHeaderString}). */
@FunctionalInterface
public interface WithHeaders {
    /** The value of the header with this name in any letter case, or null. */
    @Nullable
    String header(String name);
}
