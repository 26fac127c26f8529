package dev.waybill.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.bench.measure.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SmokeTest {
    @Test
    void theHarnessRunsATinyCaseAndCountsItsMessages() throws Exception {
        Case smoke = Cases.all().stream()
                .filter(job -> job.name().equals("smoke"))
                .findFirst()
                .orElseThrow();

        Map<String, List<Result>> results = Bench.run(smoke, 1, "events", List.of());

        assertThat(results.get("events")).extracting(Result::total).containsExactly(1000L);
        assertThat(Report.of(smoke, results)).contains("| events |", "| 1.00 |");
    }
}
