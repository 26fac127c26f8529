package dev.waybill.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static redis.clients.jedis.Protocol.Command.EVAL;
import static redis.clients.jedis.Protocol.Command.EVALSHA;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import dev.waybill.spi.Text;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.args.Rawable;
import redis.clients.jedis.commands.ProtocolCommand;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * One command and, once it has run, its reply. Jedis's pipelines keep only a {@code Response}, so they cannot send a
 * command again after a redirection or {@code NOSCRIPT}.
 */
final class Command {
    private static final Set<String> TRANSIENT_ERRORS = Set.of(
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
    private CommandArguments arguments;
    private @Nullable Script script;
    private @Nullable Consumer<ReplyStream> arrayReader;
    private @Nullable Object reply;

    private Command(String key, ProtocolCommand name) {
        this.key = key;
        this.arguments = new CommandArguments(name);
    }

    /** A command for a server that its caller picks. */
    static Command of(ProtocolCommand name, Object... arguments) {
        return at("", name, arguments);
    }

    /** A command for the server that holds the key. */
    static Command at(String key, ProtocolCommand name, Object... arguments) {
        return new Command(key, name).add(arguments);
    }

    static Command running(Script script, List<String> keys) {
        Command command = at(keys.get(0), EVALSHA, script.digest(), keys.size()).add(keys.toArray());
        command.script = script;
        return command;
    }

    /** Adds bytes as they are, and anything else as its text. */
    Command add(Object... added) {
        for (Object argument : added) {
            byte[] raw = argument instanceof byte[] bytes
                    ? bytes
                    : argument.toString().getBytes(UTF_8);
            // Jedis copies a plain byte array, and this one may be a large body.
            arguments.add((Rawable) () -> raw);
        }
        return this;
    }

    /** If the reply is an array, the reader takes it from the socket instead, and must consume all of it. */
    Command readBy(Consumer<ReplyStream> reader) {
        arrayReader = reader;
        return this;
    }

    String key() {
        return key;
    }

    CommandArguments arguments() {
        return arguments;
    }

    void read(ReplyStream in) {
        try {
            if (arrayReader != null && in.peekType() == Protocol.ASTERISK_BYTE) {
                arrayReader.accept(in);
                // Clears the error of an earlier attempt, such as a redirection.
                reply = null;
            } else {
                reply = in.readReply();
            }
        } catch (JedisDataException error) {
            reply = error;
        }
    }

    void fail(MessagingException failure) {
        reply = failure;
    }

    /** The server's error, if it answered with one. */
    @Nullable
    JedisDataException error() {
        return reply instanceof JedisDataException error ? error : null;
    }

    /** Whether the server answered with an error that will not pass, as for a disabled or forbidden command. */
    boolean isRefusedForGood() {
        return reply instanceof JedisDataException error && !TRANSIENT_ERRORS.contains(Replies.code(error));
    }

    /** Turns EVALSHA into EVAL, for a server that has not cached the script. */
    void useScriptText() {
        CommandArguments withText =
                new CommandArguments(EVAL).add(requireNonNull(script).text());
        for (int i = 2; i < arguments.size(); i++) {
            withText.add(arguments.get(i));
        }
        arguments = withText;
    }

    /** Returns the reply, or throws the server's error or the connection's failure. */
    @Nullable
    Object reply() {
        if (reply instanceof MessagingException failure) {
            throw failure;
        }
        if (reply instanceof JedisDataException error) {
            // The error for an unknown command quotes its arguments, which may be a payload.
            String text = String.valueOf(error.getMessage()).split(", with args beginning with", 2)[0];
            String problem = "Redis refused " + arguments.getCommand() + ": " + Text.line(text);
            throw isRefusedForGood() ? new MessagingException(problem) : new TransportUnavailableException(problem);
        }
        return reply;
    }

    long number() {
        return Replies.number(reply());
    }
}
