package io.orrery.replication;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The time of day, which feeds timestamps and nothing else. With faults turned on it is offset by
 * the milliseconds in the file that the system property {@code orrery.clockSkewFile} names.
 */
public final class WallClock {
  private static final Logger LOG = LoggerFactory.getLogger(WallClock.class);

  private final @Nullable Path skewFile;
  private volatile long skewMillis;

  public WallClock(boolean faults) {
    String file = System.getProperty("orrery.clockSkewFile");
    skewFile = faults && file != null ? Path.of(file) : null;
  }

  public long millis() {
    return System.currentTimeMillis() + skewMillis;
  }

  public void refresh() {
    if (skewFile == null) {
      return;
    }
    try {
      Long skew =
          Files.exists(skewFile) ? Longs.tryParse(Files.readString(skewFile).strip()) : null;
      skewMillis = skew == null ? 0 : skew;
    } catch (IOException e) {
      LOG.warn("cannot read the clock skew from {}: {}", skewFile, e.toString());
    }
  }
}
