package dev.waybill.interop.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Consumers;
import dev.waybill.DeadLetter;
import dev.waybill.DeadLetters;
import dev.waybill.EventPattern;
import dev.waybill.Headers;
import dev.waybill.MessageClient;
import dev.waybill.MessageContext;
import dev.waybill.MessagePattern;
import dev.waybill.PermanentFailure;
import dev.waybill.tck.app.Application;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * An application that follows the first release's manual, and so runs on any. Its arguments are its settings. It takes
 * commands from its input, and prints what happens as lines that start with a hash.
 */
public final class Shop {
    static final String ORDERS = "orders.created";
    static final String PAYMENTS = "payments.made";
    static final String TEXT = "Zoë\u2019s \"50%\" =?order?=";

    enum Kind {
        FINE,
        FAILS_ONCE,
        POISON
    }

    record Order(int number, Kind kind, String text) {}

    @MessageClient
    interface Calls {
        @EventPattern(ORDERS)
        void created(Order order, Headers headers);

        @EventPattern(PAYMENTS)
        void paid(Order order, Headers headers);

        @MessagePattern("catalog.first")
        String first(int size);

        @MessagePattern("catalog.today")
        String today(int size);
    }

    @ApplicationScoped
    static class Handlers {
        static volatile boolean mended;

        @EventPattern(ORDERS)
        void created(MessageContext<Order> message) throws InterruptedException {
            Order order = message.payload();
            // Slow enough that replicas share a backlog.
            Thread.sleep(10);
            if (order.kind() == Kind.FAILS_ONCE && message.attempt() == 1) {
                print("failed " + order.number() + " " + message.id());
                throw new IllegalStateException("not yet");
            }
            if (order.kind() == Kind.POISON && !mended) {
                print("failed " + order.number() + " " + message.id());
                throw new PermanentFailure("no such item");
            }
            handled(message);
        }

        @EventPattern(PAYMENTS)
        void paid(MessageContext<Order> message) {
            handled(message);
        }

        @MessagePattern("catalog.first")
        String first(int size) {
            return "x".repeat(size);
        }

        @MessagePattern("catalog.today")
        String today(int size) {
            return "x".repeat(size);
        }

        private static void handled(MessageContext<Order> message) {
            boolean whole = TEXT.equals(message.payload().text()) && TEXT.equals(message.header("tenant"));
            print("handled " + message.payload().number() + " " + message.id() + " attempt " + message.attempt()
                    + (whole ? "" : " damaged"));
        }
    }

    private Shop() {}

    public static void main(String[] settings) throws IOException {
        Application.Builder builder = Application.of(Calls.class, Handlers.class);
        for (String setting : settings) {
            builder.config(
                    "waybill." + setting.substring(0, setting.indexOf('=')),
                    setting.substring(setting.indexOf('=') + 1));
        }
        try (Application shop = builder.start()) {
            print("core " + Headers.class.getProtectionDomain().getCodeSource().getLocation());
            print("done");
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = input.readLine(); line != null && !line.equals("stop"); line = input.readLine()) {
                obey(shop, line.split(" ", -1));
                print("done");
            }
        }
    }

    private static void obey(Application shop, String[] words) {
        Calls calls = shop.get(Calls.class);
        DeadLetters dead = shop.get(DeadLetters.class);
        Headers headers = Headers.of("tenant", TEXT);
        switch (words[0]) {
            case "order" ->
                IntStream.rangeClosed(Integer.parseInt(words[1]), Integer.parseInt(words[2]))
                        .forEach(number -> calls.created(new Order(number, Kind.valueOf(words[3]), TEXT), headers));
            case "pay" -> calls.paid(new Order(Integer.parseInt(words[1]), Kind.FINE, TEXT), headers);
            case "drain" ->
                print("drained "
                        + shop.get(Consumers.class).create(words[1]).drainOnce().delivered());
            case "list" -> dead.list(ORDERS, 1000).letters().forEach(Shop::describe);
            case "mend" -> Handlers.mended = true;
            case "replay" -> print("replayed " + dead.replayAll(ORDERS));
            case "ask" -> {
                int size = Integer.parseInt(words[2]);
                print("answered " + (words[1].equals("FIRST") ? calls.first(size) : calls.today(size)).length());
            }
            default -> throw new IllegalArgumentException(words[0]);
        }
    }

    private static void describe(DeadLetter letter) {
        print("dead "
                + String.join(
                        " ",
                        letter.id(),
                        letter.reason(),
                        letter.error(),
                        Integer.toString(letter.attempts()),
                        String.valueOf(letter.time()),
                        Integer.toString(Arrays.hashCode(letter.bytes())),
                        URLEncoder.encode(letter.headers().asMap().get("tenant"), UTF_8)));
    }

    private static void print(String line) {
        System.out.println("# " + line);
    }
}
