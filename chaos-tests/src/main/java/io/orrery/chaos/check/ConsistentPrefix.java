package io.orrery.chaos.check;

import io.orrery.chaos.check.Versions.Sighting;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import java.util.List;

/** A snapshot that holds a write holds every write acknowledged before that one began. */
public final class ConsistentPrefix implements Checker {
  private static final String NAME = "consistent prefix";

  @Override
  public Finding check(History history) {
    Versions versions = new Versions(history);
    List<Op> snapshots = history.where(op -> op.ok() && op.is(Op.READ_ALL));
    for (Op snapshot : snapshots) {
      List<Sighting> sightings = versions.sightings(snapshot);
      Op newest = null;
      for (Sighting seen : sightings) {
        Op write = seen.write();
        if (write != null
            && !versions.rolledBack(write)
            && (newest == null || write.start() > newest.start())) {
          newest = write;
        }
      }
      if (newest == null) {
        continue;
      }
      for (Sighting seen : sightings) {
        Op gap = versions.missed(seen, newest.start());
        if (gap != null) {
          String why =
              "A snapshot holds %s, but it has %s: it skips %s, which was acknowledged earlier."
                  .formatted(newest.describe(), seen.describe(), gap.describe());
          return Finding.invalid(NAME, why, snapshot, seen.write(), gap, newest);
        }
      }
    }
    return Finding.validIfAny(NAME, snapshots.size(), "snapshots");
  }
}
