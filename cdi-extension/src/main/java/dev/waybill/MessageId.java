package dev.waybill;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the payload property that identifies a message whose sender gave it no id, so that an inbox can tell repeats. It
 * must differ for each event of the pattern. An id that the message does have always wins.
 *
 * <p>It goes on one record component, field or getter of the payload class itself, whose type is a String, a UUID or a
 * whole number.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.METHOD})
public @interface MessageId {}
