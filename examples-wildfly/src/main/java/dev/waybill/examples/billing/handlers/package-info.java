/** The message handlers: a transactional bean, a stateless EJB, and a queue that a timer drains. */
@NullMarked
package dev.waybill.examples.billing.handlers;

import org.jspecify.annotations.NullMarked;
