package dev.waybill.internal.consume;

import dev.waybill.QueueInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a queue's loop is doing.
 *
 * @param trouble why it is not working, or null
 * @param stuck the handlers that ignore their timeout
 * @param held how many messages it has read and not yet settled
 */
public record QueueStatus(
        ActiveQueue queue, QueueInfo.State state, @Nullable String trouble, List<String> stuck, int held) {}
