/** Discovery, configuration, and the server and channels behind the annotations. */
@NullMarked
package dev.waybill.grpc.internal;

import org.jspecify.annotations.NullMarked;
