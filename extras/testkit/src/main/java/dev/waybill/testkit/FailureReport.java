package dev.waybill.testkit;

import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import org.jboss.weld.environment.se.WeldContainer;
import org.jboss.weld.junit5.ExtensionContextUtils;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.opentest4j.AssertionFailedError;

/** Adds what went wrong in handlers to a test's own failure, since they run on other threads. */
final class FailureReport implements TestExecutionExceptionHandler {
    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        WeldContainer container = ExtensionContextUtils.getContainerFromStore(context);
        Map<String, Throwable> seen =
                container.select(TestBrokerExtension.class).get().failures();
        Throwable reported =
                failure instanceof AssertionError && !seen.isEmpty() ? withLines(failure, seen.keySet()) : failure;
        seen.values().stream().filter(cause -> !cause.equals(failure)).forEach(reported::addSuppressed);
        throw reported;
    }

    /** In the message too, which is all that a build's summary shows. */
    private static Throwable withLines(Throwable failure, Set<String> lines) {
        String message = failure.getMessage() + "\n" + String.join("\n", lines);
        Throwable longer = failure instanceof AssertionFailedError compared
                        && compared.isExpectedDefined()
                        && compared.isActualDefined()
                ? new AssertionFailedError(message, compared.getExpected(), compared.getActual(), failure.getCause())
                : new AssertionFailedError(message, failure.getCause());
        longer.setStackTrace(failure.getStackTrace());
        Arrays.stream(failure.getSuppressed()).forEach(longer::addSuppressed);
        return longer;
    }
}
