package io.orrery.protocol.sim;

import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The only source of time and chance in a run, so that a seed replays it exactly. */
final class Scheduler {
  static final long MILLI = 1_000_000;
  static final long SECOND = 1_000 * MILLI;

  private static final boolean TRACING = Boolean.getBoolean("orrery.sim.trace");
  private static final long MAX_EVENTS = 2_000_000;

  private record Event(long at, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
    }
  }

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private final SplittableRandom random;
  private long now;
  private long scheduled;

  Scheduler(long seed) {
    random = new SplittableRandom(seed);
  }

  /** True time, which no node can read. */
  long now() {
    return now;
  }

  long eventCount() {
    return scheduled;
  }

  void after(long delay, Runnable action) {
    Invariant.NO_MESSAGE_STORM.require(scheduled < MAX_EVENTS, () -> "too many events");
    events.add(new Event(now + delay, scheduled++, action));
  }

  void runFor(long duration) {
    long end = now + duration;
    while (!events.isEmpty() && events.peek().at() <= end) {
      Event event = events.remove();
      now = event.at();
      event.action().run();
    }
    now = end;
  }

  /** Runs until a condition holds, and tells whether it did in time. */
  boolean runUntil(BooleanSupplier condition, long patience) {
    long end = now + patience;
    while (!condition.getAsBoolean()) {
      if (now >= end) {
        return false;
      }
      runFor(20 * MILLI);
    }
    return true;
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  long between(long least, long most) {
    return random.nextLong(least, most + 1);
  }

  long millis(long least, long most) {
    return between(least * MILLI, most * MILLI);
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  void trace(Supplier<String> line) {
    if (TRACING) {
      System.out.printf("%9.4f %s%n", (double) now / SECOND, line.get());
    }
  }
}
