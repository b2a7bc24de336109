package io.orrery.script;

import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.sun.management.ThreadMXBean;
import io.orrery.model.OrreryException;
import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the worker's heap from filling. The JVM tells how much a thread has allocated but not how
 * much it still holds, so the busiest session is stopped, and then judged by what that set free.
 */
final class HeapGuard {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
  private static final long COLLECT_AT_BYTES = HEAP_BYTES * 2 / 3;
  private static final long CROWDED_BYTES = HEAP_BYTES / 2;

  /** A run that holds less than this is never blamed for a crowded heap. */
  private static final long SHARE_BYTES = HEAP_BYTES / 4;

  private static final long POLL_NANOS = MILLISECONDS.toNanos(5);

  private final Collection<Session> sessions;
  private volatile @Nullable Thread sleeper;

  HeapGuard(Collection<Session> sessions) {
    this.sessions = sessions;
  }

  static long usedBytes() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  static long allocatedBytes(long threadId) {
    return THREADS.getThreadAllocatedBytes(threadId);
  }

  /**
   * Call once the session has let go of its context.
   *
   * @param usedBefore the heap in use when it was stopped, or when its allocation failed
   */
  static OrreryException judge(long usedBefore, long allocated) {
    boolean askedForTooMuchAtOnce = usedBefore < CROWDED_BYTES;
    if (askedForTooMuchAtOnce || (allocated >= SHARE_BYTES && usedBefore - live() >= SHARE_BYTES)) {
      return Failures.stopped("used too much memory");
    }
    return OrreryException.unavailable("Other scripts used up the memory, and this had no effect.");
  }

  private static long live() {
    System.gc();
    return usedBytes();
  }

  /** There is a new session. */
  void wake() {
    LockSupport.unpark(sleeper);
  }

  void watch() {
    while (true) {
      LockSupport.parkNanos(POLL_NANOS);
      sleeper = Thread.currentThread();
      while (sessions.isEmpty()) {
        LockSupport.park();
      }
      sleeper = null;
      if (usedBytes() >= COLLECT_AT_BYTES) {
        relieve();
      }
    }
  }

  private void relieve() {
    long live = live();
    if (live >= CROWDED_BYTES) {
      sessions.stream()
          .filter(Session::holdsContext)
          .max(comparingLong(Session::allocatedBytes))
          .ifPresent(busiest -> busiest.evict(live));
    }
  }
}
