package dev.waybill.console.internal;

import dev.waybill.spi.Text;

/** Records each change with who made it. */
final class AuditLog {
    private static final System.Logger LOG = System.getLogger("dev.waybill.console");

    private AuditLog() {}

    static void write(User user, String deed, String queue) {
        LOG.log(System.Logger.Level.INFO, Text.line("In '" + queue + "', " + user.name() + " " + deed, 1000));
    }
}
