package dev.waybill;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.time.Duration;
import java.time.Instant;

/**
 * Marks the parameter of a client's event method that says when handlers may start: after a {@link Duration}, or at an
 * {@link Instant}. The event itself is published at once. Null and the past mean now, and more than a year fails with
 * {@link InvalidMessageException}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.PARAMETER)
public @interface Delay {}
