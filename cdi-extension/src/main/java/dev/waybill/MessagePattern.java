package dev.waybill;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a bean method as the handler of a request, or a {@link MessageClient} method as its caller.
 *
 * <p>A request runs at most once, in one replica of one group. The method returns {@code void}, a value, an
 * {@code Optional}, or a {@code CompletionStage} of one of those.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface MessagePattern {
    /** Dot-separated words of {@code [A-Za-z0-9_-]}, 128 characters at most, not ending in the word {@code dead}. */
    String value();

    /** The version of the request and its reply, from 1. */
    int version() default 1;

    /** How request and reply are written: {@code json}, {@code text}, {@code binary}, or a {@link PayloadCodec}. */
    String content() default "json";
}
