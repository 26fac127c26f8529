package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/** One command, and once it has run, its reply. */
final class Command {
    private static final Set<String> PASSING_ERRORS = Set.of(
            "LOADING",
            "BUSY",
            "OOM",
            "MISCONF",
            "READONLY",
            "MASTERDOWN",
            "NOREPLICAS",
            "CLUSTERDOWN",
            "TRYAGAIN",
            "MOVED",
            "ASK",
            "NOGROUP",
            "UNBLOCKED");

    private final String key;
    private final List<byte[]> words = new ArrayList<>();
    private @Nullable Script script;
    private @Nullable Consumer<RedisInputStream> arrayReader;
    private @Nullable Object reply;

    private Command(String key) {
        this.key = key;
    }

    /** A command for a server that its caller picks. */
    static Command of(Object... words) {
        return at("", words);
    }

    /** A command for the server that holds the key. */
    static Command at(String key, Object... words) {
        return new Command(key).add(words);
    }

    static Command running(Script script, List<String> keys) {
        Command command =
                at(keys.get(0), "EVALSHA", script.digest(), keys.size()).add(keys.toArray());
        command.script = script;
        return command;
    }

    /** Adds bytes as they are, and anything else as its text. */
    Command add(Object... more) {
        for (Object word : more) {
            words.add(word instanceof byte[] bytes ? bytes : word.toString().getBytes(UTF_8));
        }
        return this;
    }

    /** Leaves a reply that is an array on the socket, for this to read to its end. */
    Command readBy(Consumer<RedisInputStream> reader) {
        arrayReader = reader;
        return this;
    }

    String key() {
        return key;
    }

    void write(RedisOutputStream out) throws IOException {
        out.write(Protocol.ASTERISK_BYTE);
        out.writeIntCrLf(words.size());
        for (byte[] word : words) {
            out.write(Protocol.DOLLAR_BYTE);
            out.writeIntCrLf(word.length);
            out.write(word);
            out.writeCrLf();
        }
    }

    void read(RedisInputStream in) {
        try {
            if (arrayReader != null && in.peek(Protocol.ASTERISK_BYTE)) {
                arrayReader.accept(in);
                // In place of an earlier try's refusal.
                reply = null;
            } else {
                reply = Replies.read(in);
            }
        } catch (JedisDataException refusal) {
            reply = refusal;
        }
    }

    void fail(MessagingException failure) {
        reply = failure;
    }

    /** The server's error, if it answered with one. */
    @Nullable
    JedisDataException refusal() {
        return reply instanceof JedisDataException refusal ? refusal : null;
    }

    /** Makes it carry its script's text, for a server that does not know the digest. */
    void spellOutScript() {
        words.set(0, "EVAL".getBytes(UTF_8));
        words.set(1, requireNonNull(script).text().getBytes(UTF_8));
    }

    /** The reply, or what kept it from coming, thrown. */
    @Nullable
    Object reply() {
        if (reply instanceof MessagingException failure) {
            throw failure;
        }
        if (reply instanceof JedisDataException refusal) {
            // A server quotes the arguments of a command that it lacks, and they may be a payload.
            String said = String.valueOf(refusal.getMessage()).split(", with args beginning with", 2)[0];
            String problem = "Redis refused " + Replies.text(words.get(0)) + ": " + Text.line(said);
            throw PASSING_ERRORS.contains(Replies.code(refusal))
                    ? new TransportUnavailableException(problem)
                    : new MessagingException(problem);
        }
        return reply;
    }

    long number() {
        return Replies.number(reply());
    }
}
