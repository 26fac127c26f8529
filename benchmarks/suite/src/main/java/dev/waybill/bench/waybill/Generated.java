package dev.waybill.bench.waybill;

import dev.waybill.bench.measure.Callers;
import dev.waybill.bench.measure.Result;
import dev.waybill.bench.measure.Setup;
import dev.waybill.bench.measure.Stopwatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import org.jboss.weld.environment.se.Weld;

/** Many handlers, each with a pattern and a payload type of its own. */
public final class Generated {
    private static final int PER_CLASS = 10;

    private Generated() {}

    /** Compiles the classes in the harness's JVM, so that a trial's stays cold. */
    public static void compile(int handlers, Path directory) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", directory.toString()));
        for (int type = 0; type < handlers / PER_CLASS; type++) {
            StringBuilder source = new StringBuilder(
                    "package many; @jakarta.enterprise.context.ApplicationScoped public class Bean" + type + " {");
            for (int method = 0; method < PER_CLASS; method++) {
                source.append("""
                        public record Payload%2$d(@jakarta.validation.constraints.Positive long id, String name) {}
                        @dev.waybill.EventPattern("many.b%1$d.m%2$d") void on%2$d(Payload%2$d payload) {}
                        """.formatted(type, method));
            }
            arguments.add(Files.writeString(directory.resolve("Bean" + type + ".java"), source.append('}'))
                    .toString());
        }
        Callers.check(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)));
    }

    static Class<?>[] handlers(int count) throws ClassNotFoundException {
        Class<?>[] classes = new Class<?>[count / PER_CLASS];
        for (int type = 0; type < classes.length; type++) {
            classes[type] = Class.forName("many.Bean" + type);
        }
        return classes;
    }

    /** The extra figure is the time to deploy, in milliseconds. */
    static void timeDeployment(int count) throws ClassNotFoundException {
        Class<?>[] classes = handlers(count);
        if (Setup.number("warm", 0) > 0) {
            // As in a server, whose libraries are loaded before an application comes.
            Applications.of(Handlers.Echo.class).start().close();
        }
        Stopwatch watch = new Stopwatch();
        if (Setup.is("without")) {
            new Weld().disableDiscovery().addBeanClasses(classes).initialize();
        } else {
            Applications.of(classes).start();
        }
        Result result = watch.stop(count, count, 0);
        new Result(result.perSecond(), result.cpuMicros(), count, count * 1000 / result.perSecond()).print();
    }
}
