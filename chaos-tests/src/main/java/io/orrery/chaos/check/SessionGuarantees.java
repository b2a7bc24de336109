package io.orrery.chaos.check;

import io.orrery.chaos.check.Versions.Sighting;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Read your writes, monotonic reads, monotonic writes and writes follow reads. Each process is one
 * session.
 */
public final class SessionGuarantees implements Checker {
  private static final String NAME = "session guarantees";

  /** A write that a session knows of, and its own operation by which it does. */
  private record Known(Op write, Op source) {
    boolean own() {
      return source.isWrite();
    }
  }

  private static final class Session {
    /** For each key, the newest write known, by the time from which it was known. */
    final Map<String, NavigableMap<Long, Known>> known = new HashMap<>();

    /** For each other session, the latest of its writes that this one has read. */
    final Map<Long, Known> followed = new LinkedHashMap<>();

    @Nullable Known knownAt(String key, long time) {
      NavigableMap<Long, Known> ofKey = known.get(key);
      Map.Entry<Long, Known> entry = ofKey == null ? null : ofKey.floorEntry(time);
      return entry == null ? null : entry.getValue();
    }

    void learn(Op write, Op source) {
      Known news = new Known(write, source);
      Known before = knownAt(write.key(), source.end());
      if (before == null || before.write().start() < write.start()) {
        known.computeIfAbsent(write.key(), key -> new TreeMap<>()).put(source.end(), news);
      }
      if (write.process() != source.process()) {
        followed.merge(
            write.process(), news, (a, b) -> a.write().start() < b.write().start() ? b : a);
      }
    }
  }

  @Override
  public Finding check(History history) {
    Versions versions = new Versions(history);
    Map<Long, Session> sessions = new HashMap<>();
    for (Op op : history.where(op -> op.byClient() && op.ok())) {
      Session session = sessions.computeIfAbsent(op.process(), process -> new Session());
      if (op.isWrite()) {
        if (!versions.rolledBack(op)) {
          session.learn(op, op);
        }
        continue;
      }
      for (Sighting seen : versions.sightings(op)) {
        Finding violation = check(seen, session, sessions);
        if (violation != null) {
          return violation;
        }
      }
      for (Sighting seen : versions.sightings(op)) {
        if (seen.write() != null && !versions.rolledBack(seen.write())) {
          session.learn(seen.write(), op);
        }
      }
    }
    return Finding.validIfAny(
        NAME, versions.reads().size(), "reads in " + sessions.size() + " sessions");
  }

  private static @Nullable Finding check(Sighting seen, Session session, Map<Long, Session> all) {
    Op read = seen.read();
    Known mine = session.knownAt(seen.key(), read.start());
    if (mine != null && seen.olderThan(mine.write())) {
      String why =
          "%s: %s saw %s, which is older than its own earlier %s."
              .formatted(
                  mine.own() ? "Read your writes" : "Monotonic reads",
                  read.actor(),
                  seen.describe(),
                  mine.source().describe());
      return Finding.invalid(NAME, why, read, seen.write(), mine.write(), mine.source());
    }
    for (Known link : session.followed.values()) {
      Session writer = all.get(link.write().process());
      Known theirs = writer == null ? null : writer.knownAt(seen.key(), link.write().start());
      if (theirs != null && seen.olderThan(theirs.write())) {
        String why =
            "%s: %s did %s and then %s. After seeing the second, %s saw the older %s."
                .formatted(
                    theirs.own() ? "Monotonic writes" : "Writes follow reads",
                    link.write().actor(),
                    theirs.source().describe(),
                    link.write().describe(),
                    read.actor(),
                    seen.describe());
        return Finding.invalid(
            NAME,
            why,
            read,
            seen.write(),
            theirs.write(),
            theirs.source(),
            link.write(),
            link.source());
      }
    }
    return null;
  }
}
