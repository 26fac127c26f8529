/** Builds the document. Nothing here is API. */
@NullMarked
package dev.waybill.asyncapi.internal;

import org.jspecify.annotations.NullMarked;
