package dev.waybill.internal.consume;

import java.util.OptionalLong;

/**
 * A loop that does nothing until time passes or an event arrives. A test's clock waits for that.
 *
 * @param leased how many of the broker's events it holds meanwhile
 * @param full whether it has no room for another
 * @param until when it next does something by itself
 */
public record Rest(String queue, int leased, boolean full, OptionalLong until) {}
