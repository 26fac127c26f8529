/** The console for operators: a page, and a JSON API. */
@NullMarked
package dev.waybill.console;

import org.jspecify.annotations.NullMarked;
