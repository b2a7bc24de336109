package io.orrery.deploy.importer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PaceTest {
  @ParameterizedTest
  @ValueSource(ints = {10, 50, 1000})
  void keepsAContainerBusyWithoutKeepingAWriteWaitingLong(int writesPerSecond) {
    Pace pace = new Pace();
    Queue<Long> inFlight = new ArrayDeque<>();
    long second = TimeUnit.SECONDS.toNanos(1);
    for (long now = 0; now < 120 * second; ) {
      while (inFlight.size() < pace.window()) {
        inFlight.add(now);
      }
      now += second / writesPerSecond;
      long sent = inFlight.remove();
      pace.answered(sent, now);
      if (now > 30 * second) {
        assertThat(now - sent).isLessThan(2 * second);
        assertThat(pace.window()).isGreaterThan(writesPerSecond / 4);
      }
    }
  }
}
