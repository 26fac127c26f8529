package dev.waybill.redis;

import static java.util.Objects.requireNonNull;
import static redis.clients.jedis.Protocol.Command.CLUSTER;
import static redis.clients.jedis.Protocol.Command.HELLO;
import static redis.clients.jedis.Protocol.Command.SENTINEL;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisRedirectionException;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Knows which master holds each key: the only server, the one that the sentinels name, or the cluster's owner of the slot.
 *
 * <p>Jedis's providers for Cluster and Sentinel open their own sockets, so closing cannot end a call in progress. The one
 * for Sentinel also starts a thread for each sentinel, and changes masters without telling its caller.
 */
final class Topology {
    private final RedisSettings settings;
    private final ConnectionPool servers;
    private final ConnectionPool sentinels;
    private final Set<HostAndPort> masters = ConcurrentHashMap.newKeySet();
    private final AtomicReferenceArray<@Nullable HostAndPort> owners =
            new AtomicReferenceArray<>(Protocol.CLUSTER_HASHSLOTS);
    private volatile boolean cluster;
    private int hostIndex;

    Topology(RedisSettings settings, ConnectionPool servers, ConnectionPool sentinels) {
        this.settings = settings;
        this.servers = servers;
        this.sentinels = sentinels;
    }

    /** Asks the URL's hosts in order, until one names the masters. */
    void discover() {
        for (hostIndex = 0; ; hostIndex++) {
            HostAndPort host = settings.hosts().get(hostIndex);
            try {
                discoverFrom(settings.sentinelMaster() == null ? host : masterNamedBy(host));
                return;
            } catch (TransportUnavailableException | UnknownMasterException e) {
                if (hostIndex == settings.hosts().size() - 1) {
                    throw e;
                }
            }
        }
    }

    /** Throws if a master does not answer, or has been demoted or replaced. */
    void verify() {
        masters.forEach(this::requireMaster);
        if (settings.sentinelMaster() == null) {
            return;
        }
        HostAndPort named;
        try {
            named = masterNamedBy(settings.hosts().get(hostIndex));
        } catch (MessagingException e) {
            // The master still works while a sentinel is down. The next check asks another sentinel.
            hostIndex = (hostIndex + 1) % settings.hosts().size();
            return;
        }
        if (!masters.contains(named)) {
            throw new TransportUnavailableException("The sentinels have made " + named + " the master");
        }
    }

    boolean isCluster() {
        return cluster;
    }

    Set<HostAndPort> masters() {
        return masters;
    }

    HostAndPort owner(String key) {
        HostAndPort owner = owners.get(cluster ? JedisClusterCRC16.getSlot(key) : 0);
        if (owner == null) {
            throw new TransportUnavailableException("No node of the Redis cluster serves " + key);
        }
        return owner;
    }

    /** Returns the node that a redirection names. MOVED also updates the slot's owner, and ASK does not. */
    HostAndPort followRedirection(JedisRedirectionException redirection, HostAndPort from) {
        HostAndPort target = redirection.getTargetNode();
        HostAndPort node = announcedAddress(target.getHost(), target.getPort(), from);
        if (!(redirection instanceof JedisAskDataException)) {
            assign(redirection.getSlot(), redirection.getSlot(), node);
        }
        return node;
    }

    /** One field of a server's reply to HELLO. Empty if it has no such field. */
    String helloField(HostAndPort node, String field) {
        Object reply = servers.call(node, Command.of(HELLO, 2));
        return BuilderFactory.ENCODED_OBJECT_MAP
                .build(reply)
                .getOrDefault(field, "")
                .toString();
    }

    private void discoverFrom(HostAndPort node) {
        String mode = helloField(node, "mode");
        if (mode.equals("sentinel")) {
            throw new MessagingException(
                    "Redis at " + node + " is a sentinel; set sentinel.master to the master's name");
        }
        cluster = mode.equals("cluster");
        masters.clear();
        if (cluster) {
            for (Object each : Replies.list(servers.call(node, Command.of(CLUSTER, "SLOTS")))) {
                List<?> range = Replies.list(each);
                List<?> master = Replies.list(range.get(2));
                assign(
                        (int) Replies.number(range.get(0)),
                        (int) Replies.number(range.get(1)),
                        announcedAddress(Replies.text(master.get(0)), (int) Replies.number(master.get(1)), node));
            }
        } else {
            assign(0, 0, node);
        }
        masters.forEach(this::requireMaster);
    }

    private void assign(int firstSlot, int lastSlot, HostAndPort node) {
        masters.add(node);
        for (int slot = firstSlot; slot <= lastSlot; slot++) {
            owners.set(slot, node);
        }
    }

    private void requireMaster(HostAndPort node) {
        if (!helloField(node, "role").equals("master")) {
            throw new TransportUnavailableException("Redis at " + node + " is a replica");
        }
    }

    private HostAndPort masterNamedBy(HostAndPort sentinel) {
        String name = requireNonNull(settings.sentinelMaster());
        List<?> address = Replies.list(sentinels.call(sentinel, Command.of(SENTINEL, "GET-MASTER-ADDR-BY-NAME", name)));
        if (address.isEmpty()) {
            throw new UnknownMasterException(
                    "The sentinel at " + sentinel + " knows no master '" + name + "'; check sentinel.master");
        }
        return new HostAndPort(Replies.text(address.get(0)), Integer.parseInt(Replies.text(address.get(1))));
    }

    /** An empty host name means the host of the node that sent it. */
    private static HostAndPort announcedAddress(String host, int port, HostAndPort announcer) {
        return new HostAndPort(host.isEmpty() ? announcer.getHost() : host, port);
    }

    /** A sentinel does not know the master's name. Discovery goes on, since another sentinel may know it. */
    private static final class UnknownMasterException extends MessagingException {
        private static final long serialVersionUID = 1L;

        UnknownMasterException(String message) {
            super(message);
        }
    }
}
