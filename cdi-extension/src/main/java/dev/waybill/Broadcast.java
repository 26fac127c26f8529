package dev.waybill;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes every live replica run an {@link EventPattern} handler, as for evicting a cache. Nothing is kept for a replica that
 * is away: it gets a {@link BroadcastGap} instead. A failure is retried in that replica, and then fires {@link
 * Undeliverable}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Broadcast {}
