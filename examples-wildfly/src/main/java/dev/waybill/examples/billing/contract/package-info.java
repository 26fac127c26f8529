/** The messages that billing sends and receives. Each record has only the fields that billing needs. */
@NullMarked
package dev.waybill.examples.billing.contract;

import org.jspecify.annotations.NullMarked;
