package io.orrery.deploy.importer;

import java.util.concurrent.TimeUnit;

/**
 * Decides how many writes may be in flight: about as many as the container takes in a second. With
 * more, a container that throttles would spend its time refusing them, and some would time out.
 */
final class Pace {
  private static final long SLOW_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int FIRST_WINDOW = 64;
  private static final int MAX_WINDOW = 4096;

  private int window = FIRST_WINDOW;
  private boolean wasCut;
  private long cutNanos;
  private int quickAnswers;

  int window() {
    return window;
  }

  void answered(long sentNanos, long nowNanos) {
    if (wasCut && sentNanos - cutNanos < 0) {
      // It tells of a window that has been cut already.
      return;
    }
    if (nowNanos - sentNanos > SLOW_NANOS) {
      window = Math.max(1, window / 2);
      wasCut = true;
      cutNanos = nowNanos;
    } else if (!wasCut || ++quickAnswers % 8 == 0) {
      window = Math.min(MAX_WINDOW, window + 1);
    }
  }
}
