package io.orrery.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ClosedLoopTest {
  private final Queue<CompletableFuture<String>> inFlight = new ArrayDeque<>();

  private CompletableFuture<String> start(int lane) {
    CompletableFuture<String> operation = new CompletableFuture<>();
    inFlight.add(operation);
    return operation;
  }

  @Test
  void keepsTheNumberInFlightAndCountsOnlyWhatEnded() {
    ClosedLoop load = ClosedLoop.start(3, this::start);
    for (int i = 0; i < 10; i++) {
      inFlight.remove().complete("done");
      assertThat(inFlight).hasSize(3);
    }

    assertThat(load.takeLatencies().getTotalCount()).isEqualTo(10);
    assertThat(load.takeLatencies().getTotalCount()).isZero();
  }

  @Test
  void aFailureEndsTheLoadAndIsReported() {
    ClosedLoop load = ClosedLoop.start(2, this::start);
    inFlight.remove().completeExceptionally(new IOException("disk full"));
    inFlight.remove().complete("done");

    assertThat(inFlight).isEmpty();
    assertThatThrownBy(load::stop).hasMessageContaining("disk full");
  }

  @Test
  void operationsThatEndAtOnceDoNotOverflowTheStack() throws InterruptedException {
    AtomicInteger left = new AtomicInteger(100_000);
    ClosedLoop load =
        ClosedLoop.start(
            1, lane -> left.getAndDecrement() > 0 ? CompletableFuture.completedFuture(1) : null);

    assertThat(load.runFor(Duration.ZERO)).isTrue();
    assertThat(load.takeLatencies().getTotalCount()).isEqualTo(100_000);
  }
}
