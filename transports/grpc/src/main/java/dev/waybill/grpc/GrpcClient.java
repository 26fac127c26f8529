package dev.waybill.grpc;

import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Injects any generated stub, or the {@code io.grpc.Channel}, configured under {@code waybill.grpc.client.<name>}. */
@Qualifier
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.METHOD, ElementType.TYPE})
public @interface GrpcClient {
    /** The name: one word of {@code [A-Za-z0-9_-]}. */
    String value();
}
