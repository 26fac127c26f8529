package dev.waybill.docs;

import com.rabbitmq.client.Channel;

/** What the manual's snippets use without declaring it. A snippet of bare statements runs in a subclass. */
public abstract class Unshown {
    protected Channel channel;

    public record OrderId(long id) {}

    public static class Invoicing {}
}
