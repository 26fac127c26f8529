package dev.waybill.internal.server;

import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps Waybill's Jackson from changing the JSON of a WAR's REST endpoints. WildFly takes Jackson in place of JSON-B if any
 * class in the WAR has a Jackson annotation, and Jackson's own jars have some. So this makes that choice again, as if the
 * WAR had nothing that Waybill brought.
 */
public final class RestJsonChoice {
    private static final Logger LOG = System.getLogger(RestJsonChoice.class.getName());
    static final String PREFER_JACKSON = "resteasy.preferJacksonOverJsonB";
    private static final String UNDECIDED = "undecided";
    private static final String FRAGMENT_WAS_READ = "dev.waybill.web-fragment";

    private RestJsonChoice() {}

    /** Call it with Undertow's servlet context, before any servlet starts. */
    public static void correct(Object servletContext, Set<Class<?>> payloads) {
        ServletContext context = (ServletContext) servletContext;
        // WildFly gives a WAR with REST endpoints several parameters of its own.
        if (Collections.list(context.getInitParameterNames()).stream()
                .noneMatch(name -> name.startsWith("resteasy.") && !name.equals(PREFER_JACKSON))) {
            return;
        }
        String value = context.getInitParameter(PREFER_JACKSON);
        WarContents war = new WarContents(context);
        try {
            boolean guessed = "true".equals(value)
                    && context.getInitParameter(FRAGMENT_WAS_READ) == null
                    && !war.setsParameter(PREFER_JACKSON);
            if (guessed || UNDECIDED.equals(value)) {
                String property = System.getProperty(PREFER_JACKSON);
                replace(context, property != null ? property : choose(war, payloads, guessed));
            }
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException(
                    "Waybill cannot see to the JSON of this WAR's REST endpoints; set the context parameter "
                            + PREFER_JACKSON + " in web.xml",
                    e);
        }
    }

    /** The Servlet API cannot change a parameter, and Undertow's is not visible from an EAR's lib folder. */
    private static void replace(ServletContext context, String value) throws ReflectiveOperationException {
        Object deployment = context.getClass().getMethod("getDeployment").invoke(context);
        Object info = deployment.getClass().getMethod("getDeploymentInfo").invoke(deployment);
        info.getClass()
                .getMethod("addInitParameter", String.class, String.class)
                .invoke(info, PREFER_JACKSON, value);
    }

    private static String choose(WarContents war, Set<Class<?>> payloads, boolean guessed) throws IOException {
        JacksonUse use = new JacksonUse(payloads);
        war.forEachFile(use::inspect);
        Optional<String> evidence = use.evidence();
        if (evidence.isPresent()) {
            LOG.log(
                    Level.WARNING,
                    "REST endpoints use Jackson and ignore JSON-B's annotations, as " + evidence.get()
                            + ". To choose for yourself, set the context parameter " + PREFER_JACKSON);
        } else {
            LOG.log(
                    Level.INFO,
                    "REST endpoints use JSON-B" + (guessed ? " despite WFLYRS0018" : "")
                            + ", as nothing shows that this WAR has Jackson for more than Waybill. To choose for yourself,"
                            + " set the context parameter " + PREFER_JACKSON);
        }
        return Boolean.toString(evidence.isPresent());
    }
}
