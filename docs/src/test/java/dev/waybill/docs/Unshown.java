package dev.waybill.docs;

import com.rabbitmq.client.Channel;
import java.util.Optional;
import java.util.Set;

/** What the manual's snippets use without declaring it. A snippet of bare statements runs in a subclass. */
public abstract class Unshown {
    protected Channel channel;

    public record OrderId(long id) {}

    public static class Invoicing {}

    public interface Tokens {
        record Token(String subject, Set<String> groups) {}

        static Optional<Token> verify(String header) {
            return Optional.empty();
        }
    }
}
