/** The application's contracts as an AsyncAPI 3 document. */
@NullMarked
package dev.waybill.asyncapi;

import org.jspecify.annotations.NullMarked;
