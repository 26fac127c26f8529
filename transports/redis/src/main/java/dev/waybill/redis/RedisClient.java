package dev.waybill.redis;

import static redis.clients.jedis.Protocol.Command.ASKING;

import dev.waybill.MessagingException;
import dev.waybill.TransportUnavailableException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.exceptions.JedisAskDataException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisNoScriptException;
import redis.clients.jedis.exceptions.JedisRedirectionException;

/**
 * Runs commands on the servers that hold their keys. A command is sent again only if a server says that it did not run.
 *
 * <p>Jedis's {@code ClusterCommandExecutor} also resends after a broken connection, when the command may have run. Its
 * {@code ClusterPipeline} follows no redirection, and starts threads to reach several nodes.
 */
final class RedisClient {
    private static final int MAX_TRIES = 4;

    private final RedisSettings settings;
    private final ConnectionPool servers;
    private final ConnectionPool sentinels;
    private final Topology topology;

    RedisClient(RedisSettings settings) {
        this.settings = settings;
        servers = new ConnectionPool(settings, RedisSettings.Secrets::login, settings.database());
        sentinels = new ConnectionPool(settings, RedisSettings.Secrets::sentinelLogin, 0);
        topology = new Topology(settings, servers, sentinels);
    }

    RedisSettings settings() {
        return settings;
    }

    ConnectionPool servers() {
        return servers;
    }

    Topology topology() {
        return topology;
    }

    @Nullable
    Object call(Command command) {
        run(List.of(command));
        return command.reply();
    }

    /** Runs one pipeline on each server concerned. A command that failed throws when its reply is asked for. */
    void run(List<Command> commands) {
        run(commands, node -> {});
    }

    /** Also names each server before anything is sent to it. If that throws, the server's commands fail. */
    void run(List<Command> commands, Consumer<HostAndPort> beforeSending) {
        Map<Route, List<Command>> round = new LinkedHashMap<>();
        for (Command command : commands) {
            try {
                add(round, new Route(topology.owner(command.key()), false), command);
            } catch (TransportUnavailableException e) {
                command.fail(e);
            }
        }
        for (int tries = 0; tries < MAX_TRIES && !round.isEmpty(); tries++) {
            Map<Route, List<Command>> resends = new LinkedHashMap<>();
            round.forEach((route, pipeline) -> exchange(route, pipeline, beforeSending, resends));
            round = resends;
        }
    }

    /** Ends every connection, and so every call in progress. */
    void close() {
        servers.close();
        sentinels.close();
    }

    private void exchange(
            Route route,
            List<Command> pipeline,
            Consumer<HostAndPort> beforeSending,
            Map<Route, List<Command>> resends) {
        try {
            beforeSending.accept(route.node());
            servers.exchange(
                    route.node(),
                    route.asking()
                            ? pipeline.stream()
                                    .flatMap(command -> Stream.of(Command.of(ASKING), command))
                                    .toList()
                            : pipeline);
        } catch (MessagingException e) {
            pipeline.forEach(command -> command.fail(e));
        }
        for (Command command : pipeline) {
            JedisDataException error = command.error();
            if (error instanceof JedisRedirectionException redirection) {
                HostAndPort target = topology.followRedirection(redirection, route.node());
                add(resends, new Route(target, redirection instanceof JedisAskDataException), command);
            } else if (error instanceof JedisNoScriptException) {
                command.useScriptText();
                add(resends, route, command);
            }
        }
    }

    private static void add(Map<Route, List<Command>> round, Route route, Command command) {
        round.computeIfAbsent(route, unused -> new ArrayList<>()).add(command);
    }

    private record Route(HostAndPort node, boolean asking) {}
}
