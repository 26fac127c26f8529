package dev.waybill.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.util.RedisInputStream;

/**
 * The events that a Redis server has added to the stream since its last full sync, in order. They come from its append-only
 * file, which unlike the stream still has those that were acknowledged and trimmed.
 */
record AppendLog(List<Entry> entries) {
    static final String STREAM = "waybill:{" + Service.PATTERN + "}";

    /** @param id the stream's id for it, which a replica keeps */
    record Entry(String id, int event) {}

    /** Reads a server's {@code appendonlydir}. */
    static AppendLog read(Path directory) {
        try (Stream<Path> files = Files.list(directory)) {
            List<Path> increments =
                    files.filter(file -> file.toString().endsWith(".incr.aof")).toList();
            if (increments.size() != 1) {
                throw new IllegalStateException("Expected one incremental file in " + directory + ": " + increments);
            }
            try (InputStream file = Files.newInputStream(increments.get(0))) {
                return new AppendLog(entriesOf(new RedisInputStream(file)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The events that this master stored, and of which no copy ever reached the replica that took its place. */
    BitSet missingFrom(AppendLog promoted) {
        // Replication keeps the order. What precedes the last shared entry arrived too, if only in a full sync.
        Set<Entry> received = new HashSet<>(promoted.entries);
        int replicated = entries.size();
        while (replicated > 0 && !received.contains(entries.get(replicated - 1))) {
            replicated--;
        }
        if (replicated == 0) {
            throw new IllegalStateException("The logs share no entry, so they do not show where replication ended");
        }
        BitSet missing = new BitSet();
        entries.subList(replicated, entries.size()).forEach(entry -> missing.set(entry.event()));
        entries.subList(0, replicated).forEach(entry -> missing.clear(entry.event()));
        promoted.entries.forEach(entry -> missing.clear(entry.event()));
        return missing;
    }

    private static List<Entry> entriesOf(RedisInputStream file) throws IOException {
        List<Entry> entries = new ArrayList<>();
        try {
            while (true) {
                List<String> command = readCommand(file);
                if (command.get(0).equalsIgnoreCase("XADD") && command.get(1).equals(STREAM)) {
                    String id = command.get(command.get(2).equalsIgnoreCase("NOMKSTREAM") ? 3 : 2);
                    entries.add(new Entry(id, Service.numberIn(command.get(command.lastIndexOf("body") + 1))));
                }
            }
        } catch (JedisConnectionException endOfFile) {
            // It may come in the middle of a command, which the server then has not confirmed.
            return entries;
        }
    }

    /** A command is an array of bulk strings, and each of those starts with a byte for its type and then its length. */
    private static List<String> readCommand(RedisInputStream file) throws IOException {
        List<String> command = new ArrayList<>();
        for (int left = readLength(file); left > 0; left--) {
            command.add(new String(file.readNBytes(readLength(file)), UTF_8));
            file.readNullCrLf();
        }
        return command;
    }

    private static int readLength(RedisInputStream file) {
        file.readByte();
        return file.readIntCrLf();
    }
}
