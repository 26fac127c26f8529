package dev.waybill;

import com.fasterxml.jackson.databind.ObjectMapper;

/** A bean that adjusts Waybill's own Jackson mapper once, at deployment, in {@code @Priority} order. */
public interface JsonCustomizer {
    /** Adds modules, a naming strategy or other settings. */
    void customize(ObjectMapper mapper);
}
