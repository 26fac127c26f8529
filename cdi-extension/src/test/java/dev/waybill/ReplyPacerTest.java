package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.spi.Outgoing;
import dev.waybill.spi.ReplyPacer;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

/** Each reply has a mebibyte, so every second one asks for a receipt. */
class ReplyPacerTest implements ReplyPacer.Publisher {
    static final byte[] BODY = new byte[1 << 20];

    final ReplyPacer pacer = new ReplyPacer(this);
    final List<CompletableFuture<Object>> receipts = new ArrayList<>();
    int published;
    int failed;
    Duration timeLeft = Duration.ofSeconds(30);

    private void send(String inbox, int count) {
        Outgoing reply = (Outgoing) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Outgoing.class}, (proxy, method, arguments) -> {
                    failed += method.getName().equals("fail") ? 1 : 0;
                    return method.getName().equals("body") ? BODY : timeLeft;
                });
        for (int i = 0; i < count; i++) {
            pacer.send(inbox, reply);
        }
    }

    @Test
    void eachCallerIsAtMostEightMebibytesBehind() {
        send("slow", 20);
        assertThat(published).isEqualTo(8);

        receipts.get(0).complete("receipt");
        assertThat(published).isEqualTo(10);

        send("other", 3);
        assertThat(published).isEqualTo(13);
    }

    @Test
    void aCallerThatHasFallenSilentHoldsNothingBackUntilItAnswersAgain() {
        send("frozen", 20);

        receipts.get(0).cancel(false);
        assertThat(published).isEqualTo(20);

        receipts.get(1).complete("receipt");
        send("frozen", 1);
        assertThat(published).isEqualTo(20);
    }

    @Test
    void oneLateReceiptAmongOthersLeavesTheCallerPaced() {
        send("slow", 20);

        receipts.get(0).complete("receipt");
        receipts.get(1).cancel(false);

        assertThat(published).isEqualTo(12);
    }

    @Test
    void repliesThatExpireWhileTheyWaitAreFailedAndNotSent() {
        send("slow", 20);
        timeLeft = Duration.ofMillis(1);

        receipts.get(0).complete("receipt");

        assertThat(failed).isEqualTo(11);
        assertThat(published).as("with the last, which delays no other").isEqualTo(9);
    }

    @Override
    public void publish(Outgoing reply) {
        published++;
    }

    @Override
    public CompletionStage<?> publishForReceipt(Outgoing reply) {
        published++;
        receipts.add(new CompletableFuture<>());
        return receipts.get(receipts.size() - 1);
    }
}
