package dev.waybill.internal.client;

import dev.waybill.internal.codec.Codec;
import dev.waybill.internal.contract.ClientMethod;
import org.jspecify.annotations.Nullable;

/** A client method with its codecs. */
public record ClientRoute(
        ClientMethod method,
        @Nullable Codec payload,
        @Nullable Codec reply) {}
