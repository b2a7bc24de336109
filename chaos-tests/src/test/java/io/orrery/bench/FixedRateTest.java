package io.orrery.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class FixedRateTest {
  @Test
  void aStallCountsAgainstEveryOperationThatWasDueMeanwhile() throws InterruptedException {
    AtomicBoolean stalled = new AtomicBoolean();
    ClosedLoop.Source source =
        lane ->
            stalled.getAndSet(true)
                ? CompletableFuture.completedFuture(1)
                : new CompletableFuture<>().completeOnTimeout(1, 200, MILLISECONDS);

    Histogram micros = FixedRate.run(source, 1, 1000, Duration.ofMillis(100));

    assertThat(micros.getTotalCount()).isEqualTo(100);
    assertThat(micros.getMinValue()).isGreaterThan(100_000);
  }

  @Test
  void aFailureIsReported() {
    ClosedLoop.Source source = lane -> CompletableFuture.failedFuture(new IOException("disk full"));

    assertThatThrownBy(() -> FixedRate.run(source, 2, 1, Duration.ofMillis(1)))
        .hasMessageContaining("disk full");
  }
}
