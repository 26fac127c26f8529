package dev.waybill;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a bean method as the handler of an event, or a {@link MessageClient} method as its publisher.
 *
 * <p>Every group that consumes the pattern gets each event at least once. The method returns {@code void} or
 * {@code CompletionStage<Void>}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface EventPattern {
    /** Dot-separated words of {@code [A-Za-z0-9_-]}, 128 characters at most, not ending in the word {@code dead}. */
    String value();

    /** The version of the payload, from 1. */
    int version() default 1;

    /** {@code json}, {@code text}, {@code binary}, or the token of a {@link PayloadCodec} bean. */
    String content() default "json";

    /**
     * The topic on which it travels with other patterns, in one queue and one order. It is written like a pattern. A handler
     * whose pattern is the topic itself gets the events that have no other.
     */
    String topic() default "";
}
