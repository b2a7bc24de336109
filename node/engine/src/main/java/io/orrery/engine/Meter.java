package io.orrery.engine;

import com.google.protobuf.ByteString;
import io.orrery.replication.Monotonic;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Holds one replica's requests to their budget, and notes what they have lately cost. */
final class Meter {
  private static final long WINDOW_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** Any key with more than this many parts of the cost is among those counted. */
  private static final int COUNTED_KEYS = 64;

  /** Rates per second. A key's is a lower bound. */
  record Reading(double requestUnits, double throttles, Map<ByteString, Double> keys) {}

  private static final class Window {
    final long startedAt;
    final Map<ByteString, Double> keys = new HashMap<>();
    double units;
    long throttles;

    Window(long startedAt) {
      this.startedAt = startedAt;
    }
  }

  private volatile @Nullable Budget budget;
  private Window current = new Window(Monotonic.now());
  private Window previous = new Window(current.startedAt);

  @Nullable Budget budget() {
    return budget;
  }

  void drawOn(@Nullable Budget limit) {
    budget = limit;
  }

  /** Zero if a request may go ahead, or else how many milliseconds until one may. */
  int admit() {
    Budget limit = budget;
    int millis = limit == null ? 0 : limit.waitMillis(Monotonic.now());
    if (millis > 0) {
      synchronized (this) {
        window(Monotonic.now()).throttles++;
      }
    }
    return millis;
  }

  /** The key is empty for work on many. */
  void charge(ByteString epk, double units) {
    long now = Monotonic.now();
    Budget limit = budget;
    if (limit != null) {
      limit.spend(units, now);
    }
    synchronized (this) {
      Window window = window(now);
      window.units += units;
      if (!epk.isEmpty()) {
        count(window.keys, epk, units);
      }
    }
  }

  synchronized Reading read() {
    long now = Monotonic.now();
    Map<ByteString, Double> keys = new HashMap<>(window(now).keys);
    double seconds = Math.max(1, (now - previous.startedAt) / 1e9);
    previous.keys.forEach((key, units) -> keys.merge(key, units, Double::sum));
    keys.replaceAll((key, units) -> units / seconds);
    return new Reading(
        (current.units + previous.units) / seconds,
        (double) (current.throttles + previous.throttles) / seconds,
        keys);
  }

  /** Misra and Gries's summary: when too many are counted, all give up what the lesser half has. */
  private static void count(Map<ByteString, Double> keys, ByteString epk, double units) {
    if (keys.computeIfPresent(epk, (key, counted) -> counted + units) == null) {
      // A copy, since the key may share the array of a whole request.
      keys.put(ByteString.copyFrom(epk.asReadOnlyByteBuffer()), units);
    }
    if (keys.size() > 2 * COUNTED_KEYS) {
      double median =
          keys.values().stream().mapToDouble(Double::doubleValue).sorted().toArray()[COUNTED_KEYS];
      keys.values().removeIf(counted -> counted <= median);
      keys.replaceAll((key, counted) -> counted - median);
    }
  }

  private Window window(long now) {
    if (now - current.startedAt >= WINDOW_NANOS) {
      previous =
          now - current.startedAt < 2 * WINDOW_NANOS ? current : new Window(now - WINDOW_NANOS);
      current = new Window(now);
    }
    return current;
  }
}
