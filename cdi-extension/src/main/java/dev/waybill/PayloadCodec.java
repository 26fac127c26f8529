package dev.waybill;

import java.lang.reflect.Type;

/** A bean that reads and writes a further kind of content. One instance serves all threads. */
public interface PayloadCodec {
    /** What contracts give as {@code content}: lower-case letters, digits, dots, dashes and underscores. */
    String token();

    /** Whether this codec handles the type. Deployment fails for a contract whose type it does not. */
    default boolean supports(Type type) {
        return true;
    }

    /** Writes a value of the declared type. */
    byte[] encode(Object value, Type type) throws Exception;

    /** Reads a value of the declared type. Throwing makes the message invalid. */
    Object decode(byte[] bytes, Type type) throws Exception;
}
