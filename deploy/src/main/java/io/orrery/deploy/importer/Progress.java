package io.orrery.deploy.importer;

import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Says, every two seconds, how far one pass over the file has got. */
final class Progress {
  private static final long INTERVAL = TimeUnit.SECONDS.toNanos(2);

  private final PrintWriter out;
  private final String verb;
  private final long total;
  private long shownNanos = System.nanoTime();

  Progress(PrintWriter out, String verb, long total) {
    this.out = out;
    this.verb = verb;
    this.total = total;
  }

  /** {@code done} is in the total's unit. */
  void update(long items, long done) {
    if (System.nanoTime() - shownNanos > INTERVAL) {
      shownNanos = System.nanoTime();
      show(items, Math.min(99, 100 * done / Math.max(1, total)));
    }
  }

  void finish(long items) {
    show(items, 100);
  }

  private void show(long items, long percent) {
    out.printf(Locale.ROOT, "%s %,d items (%d%%)%n", verb, items, percent);
    out.flush();
  }
}
