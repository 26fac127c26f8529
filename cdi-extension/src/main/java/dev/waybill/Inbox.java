package dev.waybill;

import java.sql.Connection;

/** The injectable way for a handler without JTA to write in the transaction of its queue's {@code inbox}. */
public interface Inbox {
    /**
     * The connection that has recorded the message's id. Waybill commits it when the handler returns, and closes it.
     *
     * @throws IllegalStateException outside such a handler, and under JTA, where the datasource itself joins
     */
    Connection connection();
}
