package dev.waybill.examples.probe;

import com.fasterxml.jackson.annotation.JsonProperty;

public record JacksonAnnotated(@JsonProperty("other") String name) {}
