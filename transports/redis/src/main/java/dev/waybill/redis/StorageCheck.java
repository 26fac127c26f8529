package dev.waybill.redis;

import static redis.clients.jedis.Protocol.Command.CONFIG;
import static redis.clients.jedis.Protocol.Command.INFO;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.HostAndPort;

/** Refuses a master whose settings can lose confirmed events. One instance serves a transport through all its reconnects. */
final class StorageCheck {
    private static final Logger LOG = System.getLogger(StorageCheck.class.getName());

    private final boolean requiresPersistence;
    private final boolean allowsEviction;
    private final Set<HostAndPort> seenWithoutFile = ConcurrentHashMap.newKeySet();
    private final Set<HostAndPort> warnedOf = ConcurrentHashMap.newKeySet();

    StorageCheck(boolean requiresPersistence, boolean allowsEviction) {
        this.requiresPersistence = requiresPersistence;
        this.allowsEviction = allowsEviction;
    }

    /** For a master that is about to be used. Returns whether its writes are to be followed into its append-only file. */
    boolean admit(ConnectionPool servers, HostAndPort node) {
        ServerInfo info = verify(servers, node);
        if (!requiresPersistence || !info.showsFileProgress()) {
            return false;
        }
        // A file that was just switched on counts as enabled, but cannot be loaded until its first rewrite has ended.
        if ((info.isOn("aof_rewrite_in_progress") || info.isOn("aof_rewrite_scheduled"))
                && (seenWithoutFile.contains(node) || info.text("aof_base_size").equals("0"))) {
            throw new TransportUnavailableException(
                    "Redis at " + node + " is still writing its first append-only file");
        }
        seenWithoutFile.remove(node);
        return true;
    }

    /** For a master in use, whose settings may have been changed. */
    void repeat(ConnectionPool servers, HostAndPort node) {
        try {
            if (requiresPersistence || !allowsEviction) {
                verify(servers, node);
            }
        } catch (TransportUnavailableException e) {
            LOG.log(Level.DEBUG, "A busy server is asked again later", e);
        }
    }

    private ServerInfo verify(ConnectionPool servers, HostAndPort node) {
        // Hosted servers often disable CONFIG, so INFO comes first.
        ServerInfo info = new ServerInfo(ask(servers, node, Command.of(INFO)));
        if (info.isOn("loading")) {
            // A server reports aof_enabled:0 until it has loaded its append-only file.
            throw new TransportUnavailableException("Redis at " + node + " is still loading its data");
        }
        List<String> risks = new ArrayList<>();
        List<String> unknown = new ArrayList<>();
        if (requiresPersistence && !info.showsFileProgress()) {
            Map<String, String> config = config(servers, node, "append*");
            String fsync = config.getOrDefault("appendfsync", "");
            if (info.text("aof_enabled").equals("0") || "no".equals(config.get("appendonly"))) {
                seenWithoutFile.add(node);
                risks.add(
                        "keeps no append-only file; set 'appendonly yes', or to accept that, require-persistence=false");
            } else if (fsync.isEmpty()) {
                unknown.add("whether it has stored an event (use 'appendonly yes' and 'appendfsync always')");
            } else if (!fsync.equals("always")) {
                risks.add(
                        "has 'appendfsync " + fsync + "', and INFO does not show what it has written; allow INFO or set"
                                + " 'appendfsync always', or to accept that, require-persistence=false");
            }
        }
        if (!allowsEviction) {
            String policy = info.text("maxmemory_policy").isEmpty()
                    ? config(servers, node, "maxmemory-policy").getOrDefault("maxmemory-policy", "")
                    : info.text("maxmemory_policy");
            // The volatile policies evict only keys that expire, and no key that holds events does.
            if (policy.startsWith("allkeys")) {
                risks.add(
                        "may evict any key; set 'maxmemory-policy noeviction', or to accept that, allow-eviction=true");
            } else if (policy.isEmpty()) {
                unknown.add("whether it evicts keys (use 'maxmemory-policy noeviction')");
            }
        }
        if (!risks.isEmpty()) {
            throw new MessagingException(
                    "Redis at " + node + " can lose confirmed events. It " + String.join(". It ", risks));
        }
        if (!unknown.isEmpty() && warnedOf.add(node)) {
            LOG.log(
                    Level.WARNING,
                    "Redis at " + node + " may lose confirmed events, since neither INFO nor CONFIG GET tells "
                            + String.join(" or ", unknown));
        }
        return info;
    }

    private static Map<String, String> config(ConnectionPool servers, HostAndPort node, String names) {
        Command get = ask(servers, node, Command.of(CONFIG, "GET", names));
        return get.isRefusedForGood() ? Map.of() : BuilderFactory.STRING_MAP.build(get.reply());
    }

    private static Command ask(ConnectionPool servers, HostAndPort node, Command command) {
        servers.exchange(node, List.of(command));
        return command;
    }
}
