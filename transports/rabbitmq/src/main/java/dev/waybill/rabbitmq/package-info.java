/** The RabbitMQ transport: quorum queues, confirmed publishes and direct reply-to, over AMQP 0-9-1. */
@NullMarked
package dev.waybill.rabbitmq;

import org.jspecify.annotations.NullMarked;
