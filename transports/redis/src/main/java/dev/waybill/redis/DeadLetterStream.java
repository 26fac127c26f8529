package dev.waybill.redis;

import static redis.clients.jedis.Protocol.Command.XDEL;
import static redis.clients.jedis.Protocol.Command.XREVRANGE;
import static redis.clients.jedis.Protocol.Command.XTRIM;

import dev.waybill.DeadLetter;
import dev.waybill.DeadLetterPage;
import dev.waybill.spi.DeadLetterPass;
import dev.waybill.spi.DeadLetterScans;
import dev.waybill.spi.DeadLetterStore;
import dev.waybill.spi.EditedBody;
import dev.waybill.spi.QueueSpec;
import dev.waybill.spi.StoredDeadLetter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A group's dead letters. Entry ids serve as keys and as cursors. */
final class DeadLetterStream implements DeadLetterStore {
    private static final Predicate<String> IS_ID =
            Pattern.compile("\\d{1,19}-\\d{1,19}").asMatchPredicate();
    private static final int BATCH_LETTERS = 500;
    private static final long BATCH_BYTES = 1 << 20;

    private final RedisClient redis;
    private final DurableWrites writes;
    private final QueueSpec queue;
    private final QueueKeys keys;

    DeadLetterStream(RedisClient redis, DurableWrites writes, QueueSpec queue) {
        this.redis = redis;
        this.writes = writes;
        this.queue = queue;
        this.keys = QueueKeys.of(queue);
    }

    /** Zero means that dead letters are kept for ever. */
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
        DeadLetterScans.checkCursor(cursor, IS_ID);
        Page page = page(
                cursor == null ? "-" : "(" + cursor, "+", limit, queue.limits().maxBuffered());
        List<DeadLetter> letters =
                page.letters().stream().map(Letter::toDeadLetter).toList();
        return new DeadLetterPage(
                letters, page.more() ? letters.get(letters.size() - 1).key() : null);
    }

    @Override
    public boolean replay(String key) {
        return IS_ID.test(key) && replay(page(key, key, 1, 1).letters()) == 1;
    }

    @Override
    public boolean replay(String key, EditedBody body) {
        return IS_ID.test(key)
                && replay(page(key, key, 1, 1).letters().stream()
                                .map(letter ->
                                        new Letter(letter.id(), letter.fields().with(body)))
                                .toList())
                        == 1;
    }

    @Override
    public Optional<DeadLetter> find(String key) {
        return IS_ID.test(key)
                ? page(key, key, 1, 1).letters().stream()
                        .map(Letter::toDeadLetter)
                        .findFirst()
                : Optional.empty();
    }

    @Override
    public long replayAll() {
        String last = lastId();
        return DeadLetterScans.inBatches(
                () -> page("-", last, BATCH_LETTERS, BATCH_BYTES).letters(), this::replay);
    }

    @Override
    public void scan(DeadLetterPass pass) {
        String last = lastId();
        Page page = page("-", last, BATCH_LETTERS, BATCH_BYTES);
        while (pass.take(page.letters(), Letter::toDeadLetter, this::replay, this::delete) && page.more()) {
            page = page("(" + page.letters().get(page.letters().size() - 1).id(), last, BATCH_LETTERS, BATCH_BYTES);
        }
    }

    @Override
    public boolean delete(String key) {
        return IS_ID.test(key) && Replies.number(writes.call(Command.at(keys.dead(), XDEL, keys.dead(), key))) == 1;
    }

    @Override
    public long deleteAll() {
        // The emptied stream stays, so that no id is ever used twice.
        return Replies.number(writes.call(Command.at(keys.dead(), XTRIM, keys.dead(), "MAXLEN", 0)));
    }

    private String lastId() {
        List<?> newest =
                Replies.list(redis.call(Command.at(keys.dead(), XREVRANGE, keys.dead(), "+", "-", "COUNT", 1)));
        return newest.isEmpty()
                ? "0-0"
                : Replies.text(Replies.list(newest.get(0)).get(0));
    }

    private long delete(List<Letter> letters) {
        Command command = Command.at(keys.dead(), XDEL, keys.dead());
        letters.forEach(letter -> command.add(letter.id()));
        return Replies.number(writes.call(command));
    }

    private long replay(List<Letter> letters) {
        List<Command> replays = letters.stream()
                .map(letter ->
                        letter.fields().copyInto(keys.script(Script.REPLAY).add(letter.id()), Map.of()))
                .toList();
        writes.runAndWait(replays);
        return replays.stream().mapToLong(Command::number).sum();
    }

    private Page page(String from, String to, int max, long maxBytes) {
        List<?> reply =
                Replies.list(redis.call(keys.script(Script.PAGE).add(retentionMillis(queue), from, to, max, maxBytes)));
        List<Letter> letters = new ArrayList<>();
        for (Object each : Replies.list(reply.get(1))) {
            List<?> entry = Replies.list(each);
            List<byte[]> parts = Replies.strings(entry.get(1));
            letters.add(
                    new Letter(Replies.text(entry.get(0)), RedisMessage.ofEntry(parts.size(), parts.iterator()::next)));
        }
        return new Page(Replies.number(reply.get(0)), letters, Replies.number(reply.get(2)) == 1);
    }

    private record Page(long total, List<Letter> letters, boolean more) {}

    private record Letter(String id, RedisMessage fields) {
        DeadLetter toDeadLetter() {
            return new StoredDeadLetter(id, fields.headers(), fields.body());
        }
    }
}
