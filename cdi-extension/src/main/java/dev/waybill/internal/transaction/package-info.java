/** The caller's transaction, whether JTA's or a JDBC connection's. */
@NullMarked
package dev.waybill.internal.transaction;

import org.jspecify.annotations.NullMarked;
