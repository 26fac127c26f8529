/** The API key, which guards billing's endpoints and opens those of the orders service. */
@NullMarked
package dev.waybill.examples.billing.security;

import org.jspecify.annotations.NullMarked;
