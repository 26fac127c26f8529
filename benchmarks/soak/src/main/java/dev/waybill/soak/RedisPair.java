package dev.waybill.soak;

import dev.waybill.soak.Ledger.Mark;
import dev.waybill.tck.broker.Loopback;
import dev.waybill.tck.broker.PrivateServer;
import dev.waybill.tck.broker.RedisServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** A Redis master and its replica, behind three sentinels. */
final class RedisPair extends Broker {
    static final String MASTER_NAME = "soak";

    private static final int SENTINELS = 3;

    private final List<RedisServer> sentinels = new ArrayList<>();
    private RedisServer master;
    private RedisServer replica;

    private RedisPair(RedisServer master, RedisServer replica) {
        super(List.of(master, replica));
        this.master = master;
        this.replica = replica;
    }

    /** Starts the servers, since a sentinel has no port before it runs. */
    static RedisPair started() {
        RedisPair pair = new RedisPair(server(), server());
        pair.follow();
        while (pair.sentinels.size() < SENTINELS) {
            pair.sentinels.add(RedisServer.startedSentinel(
                    "sentinel monitor " + MASTER_NAME + " " + Loopback.HOST + " " + pair.master.port() + " 2",
                    "sentinel down-after-milliseconds " + MASTER_NAME + " 3000",
                    "sentinel failover-timeout " + MASTER_NAME + " 5000"));
        }
        return pair;
    }

    @Override
    List<PrivateServer> hosts() {
        return List.copyOf(sentinels);
    }

    /** The master that all sentinels name. If its replica runs too, only once that is fit to be promoted. */
    @Override
    Optional<PrivateServer> leaderAmong(List<PrivateServer> running) {
        try {
            boolean leads = running.contains(master)
                    && sentinels.stream().allMatch(this::namesMaster)
                    && (!running.contains(replica) || isReplicaFit());
            return leads ? Optional.of(master) : Optional.empty();
        } catch (JedisException busy) {
            return Optional.empty();
        }
    }

    /** Lets the master go on alone, so that a failover has something to lose. Its restart undoes that. */
    void breakReplication() {
        master.cli("ACL", "SETUSER", "default", "-psync", "-sync");
        master.cli("CLIENT", "KILL", "TYPE", "replica");
    }

    /**
     * Kills the master. Returns what to run once the sentinels have promoted the replica: it marks the events that did not
     * get there, and brings the old master back as a replica.
     */
    Runnable failOver(Ledger ledger) {
        RedisServer killed = master;
        Path killedLog = logOf(killed);
        killed.kill();
        master = replica;
        replica = killed;
        return () -> {
            // Read before the logs. An event that is confirmed later may yet be sent to the new master.
            BitSet confirmed = ledger.marked(Mark.CONFIRMED);
            BitSet unreplicated = AppendLog.read(killedLog).missingFrom(AppendLog.read(logOf(master)));
            unreplicated.and(confirmed);
            unreplicated.stream().forEach(ledger::markUnreplicated);
            killed.start();
            follow();
        };
    }

    @Override
    public void close() {
        sentinels.forEach(PrivateServer::close);
        super.close();
    }

    /** Its append-only file is the evidence of what it received, and a rewrite would drop what has been trimmed. */
    private static RedisServer server() {
        return RedisServer.started("appendfsync always", "auto-aof-rewrite-percentage 0", "repl-diskless-sync-delay 0");
    }

    private void follow() {
        replica.cli("REPLICAOF", Loopback.HOST, Integer.toString(master.port()));
    }

    private boolean namesMaster(RedisServer sentinel) {
        return ask(sentinel, redis -> redis.sentinelGetMasterAddrByName(MASTER_NAME))
                .contains(Integer.toString(master.port()));
    }

    /** After a full sync the replica starts a new append-only file, which must be in place too. */
    private boolean isReplicaFit() {
        List<String> state = ask(replica, Jedis::info).lines().toList();
        return state.containsAll(
                        List.of("master_link_status:up", "aof_rewrite_in_progress:0", "aof_rewrite_scheduled:0"))
                && sentinels.stream().allMatch(sentinel -> ask(sentinel, RedisPair::canFailOver));
    }

    private static boolean canFailOver(Jedis sentinel) {
        return Integer.toString(SENTINELS - 1)
                        .equals(sentinel.sentinelMaster(MASTER_NAME).get("num-other-sentinels"))
                && sentinel.sentinelReplicas(MASTER_NAME).stream()
                        .anyMatch(known -> "slave".equals(known.get("flags")));
    }

    private static Path logOf(RedisServer server) {
        return Path.of(server.cli("CONFIG", "GET", "dir").lines().toList().get(1), "appendonlydir");
    }

    private static <T> T ask(RedisServer server, Function<Jedis, T> question) {
        try (Jedis redis = new Jedis(Loopback.HOST, server.port())) {
            return question.apply(redis);
        }
    }
}
