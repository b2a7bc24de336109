package io.orrery.chaos.check;

import io.orrery.chaos.check.Versions.Sighting;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * No read is more than K writes or T behind the writes acknowledged before it began, and none in
 * the write region is behind at all.
 */
public final class Staleness implements Checker {
  /**
   * How far behind a read certainly was.
   *
   * @param nanos how long before the read began the first write that it missed was acknowledged
   */
  public record Lag(Op read, long writes, long nanos) {}

  private final String name;
  private final long maxWrites;
  private final Duration maxTime;

  public Staleness(long maxWrites, Duration maxTime) {
    this.name = maxWrites == 0 ? "no stale reads" : "bounded staleness";
    this.maxWrites = maxWrites;
    this.maxTime = maxTime;
  }

  /** Measures every successful read of one partition's history. */
  public static List<Lag> measure(History history) {
    Timeline timeline = new Timeline(history);
    List<Lag> lags = new ArrayList<>();
    for (Op read : timeline.versions.reads()) {
      for (Sighting seen : timeline.versions.sightings(read)) {
        Op missed = timeline.versions.missed(seen, read.start());
        lags.add(missed == null ? new Lag(read, 0, 0) : timeline.lag(read, missed));
      }
    }
    return lags;
  }

  @Override
  public Finding check(History history) {
    if (!history.timed() && maxWrites > 0) {
      return Finding.unknown(name, "The history has no times to hold against T.");
    }
    Timeline timeline = new Timeline(history);
    long worstWrites = 0;
    long worstNanos = 0;
    for (Op read : timeline.versions.reads()) {
      for (Sighting seen : timeline.versions.sightings(read)) {
        Op missed = timeline.versions.missed(seen, read.start());
        if (missed == null) {
          continue;
        }
        Lag lag = timeline.lag(read, missed);
        String problem = problem(lag, timeline);
        if (problem != null) {
          String why =
              "A read saw %s, although %s was acknowledged %s before it began.%s"
                  .formatted(seen.describe(), missed.describe(), millis(lag.nanos()), problem);
          return Finding.invalid(name, why, read, seen.write(), missed);
        }
        worstWrites = Math.max(worstWrites, lag.writes());
        worstNanos = Math.max(worstNanos, lag.nanos());
      }
    }
    String worst = " (at worst " + worstWrites + " writes and " + millis(worstNanos) + " behind)";
    return Finding.validIfAny(
        name, timeline.versions.reads().size(), "reads" + (worstWrites == 0 ? "" : worst));
  }

  private @Nullable String problem(Lag lag, Timeline timeline) {
    if (maxWrites == 0) {
      return "";
    }
    if (lag.nanos() > maxTime.toNanos()) {
      return " T is " + millis(maxTime.toNanos()) + ".";
    }
    if (lag.writes() > maxWrites) {
      return " That is at least " + lag.writes() + " writes behind, and K is " + maxWrites + ".";
    }
    return timeline.inWriteRegion(lag.read()) ? " The write region may not be behind." : null;
  }

  private static String millis(long nanos) {
    return String.format(Locale.ROOT, "%.1f ms", nanos / 1e6);
  }

  /** The durable writes, by the time of their acknowledgement. */
  private static final class Timeline {
    private final Versions versions;
    private final NavigableMap<Long, Op> byEnd = new TreeMap<>();

    Timeline(History history) {
      versions = new Versions(history);
      versions.durable().forEach(write -> byEnd.put(write.end(), write));
    }

    /** Whoever lacks a write also lacks every write that began after it was acknowledged. */
    Lag lag(Op read, Op missed) {
      long later =
          byEnd.subMap(missed.end(), read.start()).values().stream()
              .filter(write -> write.start() > missed.end())
              .count();
      return new Lag(read, 1 + later, read.start() - missed.end());
    }

    /** True when the region that served the read also took the writes on both sides of it. */
    boolean inWriteRegion(Op read) {
      Map.Entry<Long, Op> before = byEnd.lowerEntry(read.start());
      if (read.region().isEmpty() || before == null) {
        return false;
      }
      for (Op write : byEnd.tailMap(before.getKey()).values()) {
        if (!write.region().equals(read.region())) {
          return false;
        }
        if (write.start() > read.end()) {
          return true;
        }
      }
      return false;
    }
  }
}
