package dev.waybill.tck;

import dev.waybill.PermanentFailure;
import java.time.Duration;
import java.util.function.Predicate;

/** What a test makes handlers do, once their call is on record. */
@FunctionalInterface
interface Script {
    Script SUCCEED = call -> {};

    void run(Call call) throws Exception;

    static Script failWhen(Predicate<Call> condition) {
        return call -> {
            if (condition.test(call)) {
                throw new IllegalStateException("failing on purpose");
            }
        };
    }

    static Script rejectWhen(Predicate<Call> condition) {
        return call -> {
            if (condition.test(call)) {
                throw new PermanentFailure("rejected on purpose");
            }
        };
    }

    default Script after(Gate gate) {
        return call -> {
            gate.pass();
            run(call);
        };
    }

    default Script then(Script next) {
        return call -> {
            run(call);
            next.run(call);
        };
    }

    /** A slow handler. */
    static Script takes(Duration time) {
        return call -> Thread.sleep(time.toMillis());
    }

    default Script onlyFor(String text) {
        return call -> {
            if (call.text().equals(text)) {
                run(call);
            }
        };
    }
}
