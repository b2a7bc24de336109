package io.orrery.deploy.importer;

import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** Says, every two seconds, how far one pass over the file has got. */
final class Progress {
  private static final long INTERVAL = TimeUnit.SECONDS.toNanos(2);

  private final PrintWriter out;
  private final String verb;
  private final long fileBytes;
  private long shownNanos = System.nanoTime();

  Progress(PrintWriter out, String verb, long fileBytes) {
    this.out = out;
    this.verb = verb;
    this.fileBytes = fileBytes;
  }

  void update(long items, long bytes) {
    if (System.nanoTime() - shownNanos > INTERVAL) {
      shownNanos = System.nanoTime();
      show(items, Math.min(99, 100 * bytes / Math.max(1, fileBytes)));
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
