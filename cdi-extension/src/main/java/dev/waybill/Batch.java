package dev.waybill;

import java.util.Iterator;
import java.util.List;

/**
 * Up to {@code batch-size} events of one contract, in queue order, which succeed or fail together. After a failure
 * each comes back in a batch of its own.
 *
 * @param <T> the payload's type
 */
@FunctionalInterface
public interface Batch<T> extends Iterable<T> {
    /** The messages; never empty. */
    List<MessageContext<T>> messages();

    /** The payloads. */
    default List<T> payloads() {
        return messages().stream().map(MessageContext::payload).toList();
    }

    /** How many messages there are. */
    default int size() {
        return messages().size();
    }

    @Override
    default Iterator<T> iterator() {
        return payloads().iterator();
    }
}
