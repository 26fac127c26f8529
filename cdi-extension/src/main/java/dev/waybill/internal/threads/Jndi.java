package dev.waybill.internal.threads;

import dev.waybill.spi.Text;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Optional;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Looks up what a server may offer. */
public final class Jndi {
    private static final Logger LOG = System.getLogger(Jndi.class.getName());

    private Jndi() {}

    @SuppressWarnings("BanJNDI") // Names are constants, or come from the configuration.
    public static Optional<Object> lookUp(String name) {
        try {
            return Optional.ofNullable(InitialContext.doLookup(name));
        } catch (NamingException | RuntimeException e) {
            LOG.log(
                    Level.DEBUG,
                    "JNDI does not have {0} ({1})",
                    Text.setting(name),
                    e.getClass().getName());
            return Optional.empty();
        }
    }
}
