package dev.waybill.redis;

import static dev.waybill.redis.Rig.eventually;

import dev.waybill.tck.broker.ChildProcess;
import dev.waybill.tck.broker.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;

/** Holds up a server's syncs, through a library that Linux loads ahead of the C library. */
final class SlowDisk {
    private static final String SOURCE = """
            #include <stdlib.h>
            #include <sys/syscall.h>
            #include <unistd.h>

            int fdatasync(int file) {
              while (access(getenv("SLOW_DISK"), F_OK) == 0) usleep(1000);
              return syscall(SYS_fdatasync, file);
            }
            """;

    private final RedisServer server;
    private final Path marker;

    /** For a server that is not yet started. */
    SlowDisk(RedisServer server) throws IOException {
        Assumptions.assumeTrue(Files.isExecutable(Path.of("/usr/bin/cc")), "A slow disk needs a C compiler");
        this.server = server;
        marker = server.directory().resolve("slow");
        Path source = Files.writeString(server.directory().resolve("slow.c"), SOURCE);
        String library = server.directory().resolve("slow.so").toString();
        try (ChildProcess compiler = ChildProcess.start(
                new ProcessBuilder("/usr/bin/cc", "-shared", "-fPIC", "-o", library, source.toString()))) {
            compiler.awaitSuccess();
        }
        server.setEnvironment("LD_PRELOAD", library);
        server.setEnvironment("SLOW_DISK", marker.toString());
    }

    /** Returns once a sync is stuck. Redis then keeps writes in memory for up to two seconds. */
    void stall() throws IOException {
        Files.createFile(marker);
        server.cli("INCR", "unsynced");
        eventually().until(() -> server.cli("INFO", "persistence").contains("aof_pending_bio_fsync:1"));
    }

    void recover() throws IOException {
        Files.delete(marker);
    }
}
