package dev.waybill.examples.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.Loopback;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The WildFly that the build unpacked, with a base directory of its own, deploying through marker files. */
final class WildFly extends AppServer {
    private static final Path HOME = Path.of("target/wildfly").toAbsolutePath();

    private final int managementPort = Loopback.freePort();
    private final int httpsPort = Loopback.freePort();
    private final Path deployments = storage().resolve("deployments");

    private WildFly() throws IOException {
        super("wildfly");
        Path configuration = Files.createDirectories(storage().resolve("configuration"));
        Files.createDirectories(deployments);
        try (Stream<Path> files = Files.list(HOME.resolve("standalone/configuration"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Files.writeString(
                        configuration.resolve(file.getFileName()),
                        Files.readString(file)
                                .replace("scan-interval=\"5000\"", "scan-interval=\"100\" auto-deploy-zipped=\"false\"")
                                .replace("(%t) %s%e%n", "(%t) %X{tenant}%s%e%n"));
            }
        }
    }

    /** With {@code standalone.xml} as it comes. */
    static WildFly plain() throws IOException {
        WildFly server = new WildFly();
        server.start();
        return server;
    }

    /** The same, with these users and their roles. Each password is the user's name. */
    static WildFly withUsers(Map<String, String> roles) throws IOException {
        WildFly server = new WildFly();
        roles.forEach((user, role) -> server.run(server.tool(
                "add-user.sh",
                "-sc",
                server.storage().resolve("configuration").toString(),
                "-a",
                "-u",
                user,
                "-p",
                user,
                "-g",
                role)));
        server.start();
        return server;
    }

    /** With what the example's scripts add. */
    static WildFly with(String... scripts) throws IOException {
        WildFly server = new WildFly();
        for (String script : scripts) {
            server.run(
                    server.cli("--file=" + Path.of("src/main/wildfly", script).toAbsolutePath()));
        }
        server.start();
        return server;
    }

    /** Runs a management operation, and returns its answer. */
    String manage(String operation) {
        return run(cli(
                "--connect",
                "--timeout=60000",
                "--controller=" + Loopback.HOST + ":" + managementPort,
                "--command=" + operation));
    }

    /** Deploys or redeploys, and returns the failure, if there is one. */
    Optional<String> tryDeploy(Archive archive) throws IOException {
        undeploy(archive);
        Path staged = Files.write(directory().resolve(archive.name()), archive.bytes());
        Files.move(staged, deployments.resolve(archive.name()), StandardCopyOption.REPLACE_EXISTING);
        Files.createFile(marker(archive, "dodeploy"));
        patiently()
                .until(() -> !Files.exists(marker(archive, "isdeploying"))
                        && (Files.exists(marker(archive, "deployed")) || Files.exists(marker(archive, "failed"))));
        return Files.exists(marker(archive, "failed"))
                ? Optional.of(Files.readString(marker(archive, "failed")))
                : Optional.empty();
    }

    void deploy(Archive archive) throws IOException {
        assertThat(tryDeploy(archive)).as(this::output).isEmpty();
    }

    void undeploy(Archive archive) throws IOException {
        long before = removals(archive);
        // A failed deployment has been rolled back already.
        Files.deleteIfExists(marker(archive, "failed"));
        if (Files.deleteIfExists(marker(archive, "deployed"))) {
            patiently().until(() -> removals(archive) > before && !Files.exists(marker(archive, "isundeploying")));
        }
    }

    HttpResponse<String> readiness() throws IOException, InterruptedException {
        return get(managementPort, "/health/ready");
    }

    String jcmd(String... command) {
        ProcessBuilder jcmd = new ProcessBuilder(ChildProcess.jdkTool("jcmd"), Long.toString(pid()));
        jcmd.command().addAll(List.of(command));
        return run(jcmd);
    }

    @Override
    protected ProcessBuilder command() {
        // Soft references would keep an old class loader for as long as there is memory to spare.
        return new ProcessBuilder(
                ChildProcess.jdkTool("java"),
                "-Xmx1g",
                "-XX:TieredStopAtLevel=1",
                "-XX:SoftRefLRUPolicyMSPerMB=0",
                "-Djava.net.preferIPv4Stack=true",
                "-Dlogging.configuration="
                        + storage().resolve("configuration/logging.properties").toUri(),
                "-Dorg.jboss.boot.log.file=" + directory().resolve("boot.log"),
                "-jar",
                HOME.resolve("jboss-modules.jar").toString(),
                "-mp",
                HOME.resolve("modules").toString(),
                "org.jboss.as.standalone",
                "-Djboss.home.dir=" + HOME,
                "-Djboss.server.base.dir=" + storage(),
                "-Djboss.deployment.scanner.rollback.on.failure=true",
                "-Djboss.http.port=" + port(),
                "-Djboss.https.port=" + httpsPort,
                "-Djboss.management.http.port=" + managementPort);
    }

    @Override
    protected boolean isReady() {
        return output().contains("WFLYSRV0025") || output().contains("WFLYSRV0026");
    }

    private ProcessBuilder cli(String... arguments) {
        ProcessBuilder cli = tool("jboss-cli.sh", "-Djboss.server.base.dir=" + storage());
        cli.command().addAll(List.of(arguments));
        return cli;
    }

    private ProcessBuilder tool(String name, String... arguments) {
        ProcessBuilder script =
                new ProcessBuilder("sh", HOME.resolve("bin").resolve(name).toString());
        script.command().addAll(List.of(arguments));
        script.environment().put("JAVA_HOME", System.getProperty("java.home"));
        script.environment().put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        return script;
    }

    private long removals(Archive archive) {
        return output().lines()
                .filter(line -> line.contains("WFLYSRV0009: Undeployed \"" + archive.name()))
                .count();
    }

    private Path marker(Archive archive, String state) {
        return deployments.resolve(archive.name() + "." + state);
    }
}
