package io.orrery.server;

import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What has been opened so far, to be closed in the reverse order even if starting fails. */
public final class Lifetime implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Lifetime.class);

  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();

  public <T extends AutoCloseable> T own(T part) {
    opened.push(part);
    return part;
  }

  /** A second caller waits for the first, and then finds nothing left. */
  @Override
  public synchronized void close() {
    for (AutoCloseable part = opened.poll(); part != null; part = opened.poll()) {
      try {
        part.close();
      } catch (Exception e) {
        LOG.warn("A part of the server did not stop cleanly", e);
      }
    }
  }
}
