package dev.waybill.examples.billing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.examples.probe.Notes;
import dev.waybill.examples.probe.Scenario;
import java.io.IOException;

/** What is checked on more than one server. */
final class Scenarios {
    private Scenarios() {}

    static Archive war(String group, String url, Class<?>... beans) throws IOException {
        return new Archive(group + ".war")
                .libraries("WEB-INF/lib/")
                .classes(Notes.class, Scenario.class)
                .classes(beans)
                .config(group, url, "waybill.propagate-headers=tenant");
    }

    static void assertTolerant(AppServer server, String group) throws Exception {
        assertThat(server.get("/" + group + "/run/tolerant/")).isEqualTo("3 3 -1");
    }

    static void assertPropagated(AppServer server, String group) throws Exception {
        server.get("/" + group + "/run/tenants/acme");

        assertThat(server.awaitNotes(group, "tenant", 1)).containsExactly("acme");
    }
}
