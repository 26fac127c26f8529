package dev.waybill.redis;

import static redis.clients.jedis.Protocol.Command.XDEL;
import static redis.clients.jedis.Protocol.Command.XREVRANGE;
import static redis.clients.jedis.Protocol.Command.XTRIM;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import dev.waybill.MessagingException;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.StoredDeadLetter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A group's dead letters. Entry ids serve as keys and as cursors. */
final class DeadStream implements DeadLetterStore {
    private static final Pattern ID = Pattern.compile("\\d{1,19}-\\d{1,19}");
    private static final int REPLAY_LETTERS = 500;
    private static final long REPLAY_BYTES = 1 << 20;

    private final Redis redis;
    private final QueueSpec queue;
    private final Keys keys;

    DeadStream(Redis redis, QueueSpec queue) {
        this.redis = redis;
        this.queue = queue;
        this.keys = Keys.of(queue);
    }

    /** Zero for ever. */
    static long retentionMillis(QueueSpec queue) {
        Duration retention = queue.limits().deadLetterRetention();
        return retention == null ? 0 : Math.max(1, retention.toMillis());
    }

    @Override
    public long count() {
        return page("-", "+", 0, 0).total();
    }

    @Override
    public DeadLetterPage list(@Nullable String cursor, int limit) {
        if (cursor != null && !ID.matcher(cursor).matches()) {
            throw new IllegalArgumentException("The cursor is not one that a page of dead letters gave");
        }
        Page page = page(
                cursor == null ? "-" : "(" + cursor, "+", limit, queue.limits().maxBuffered());
        List<DeadLetter> letters = new ArrayList<>();
        page.letters().forEach((id, fields) -> letters.add(new StoredDeadLetter(id, fields.headers(), fields.body())));
        return new DeadLetterPage(
                letters, page.more() ? letters.get(letters.size() - 1).key() : null);
    }

    @Override
    public boolean replay(String key) {
        return ID.matcher(key).matches() && replay(page(key, key, 1, 1)) == 1;
    }

    @Override
    public long replayAll() {
        List<?> newest =
                Replies.list(redis.call(Command.at(keys.dead(), XREVRANGE, keys.dead(), "+", "-", "COUNT", 1)));
        if (newest.isEmpty()) {
            return 0;
        }
        String last = Replies.text(Replies.list(newest.get(0)).get(0));
        long replayed = 0;
        Page page;
        do {
            if (Thread.currentThread().isInterrupted()) {
                throw new MessagingException("Interrupted after replaying " + replayed + " dead letters");
            }
            page = page("-", last, REPLAY_LETTERS, REPLAY_BYTES);
            replayed += replay(page);
        } while (page.more());
        return replayed;
    }

    @Override
    public boolean delete(String key) {
        return ID.matcher(key).matches()
                && Replies.number(redis.call(Command.at(keys.dead(), XDEL, keys.dead(), key))) == 1;
    }

    @Override
    public long deleteAll() {
        // The emptied stream stays, so that no id is ever used twice.
        return Replies.number(redis.call(Command.at(keys.dead(), XTRIM, keys.dead(), "MAXLEN", 0)));
    }

    private long replay(Page page) {
        List<Command> replays = new ArrayList<>();
        page.letters()
                .forEach((id, fields) ->
                        replays.add(fields.copyInto(keys.run(Script.REPLAY).add(id), Map.of())));
        redis.run(replays);
        return replays.stream().mapToLong(Command::number).sum();
    }

    private Page page(String from, String to, int max, long maxBytes) {
        List<?> reply =
                Replies.list(redis.call(keys.run(Script.PAGE).add(retentionMillis(queue), from, to, max, maxBytes)));
        Map<String, Fields> letters = new LinkedHashMap<>();
        for (Object each : Replies.list(reply.get(1))) {
            List<?> entry = Replies.list(each);
            List<byte[]> parts = Replies.strings(entry.get(1));
            letters.put(Replies.text(entry.get(0)), Fields.ofEntry(parts.size(), parts.iterator()::next));
        }
        return new Page(Replies.number(reply.get(0)), letters, Replies.number(reply.get(2)) == 1);
    }

    private record Page(long total, Map<String, Fields> letters, boolean more) {}
}
