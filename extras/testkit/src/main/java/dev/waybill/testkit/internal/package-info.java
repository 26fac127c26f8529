/** What a server would give the beans of a test. */
@NullMarked
package dev.waybill.testkit.internal;

import org.jspecify.annotations.NullMarked;
