package io.orrery.chaos.check;

import io.orrery.chaos.check.Versions.Sighting;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;

/** Reads see only values that were written, and never one whose write was refused or failed. */
public final class WrittenValues implements Checker {
  private static final String NAME = "written values";

  @Override
  public Finding check(History history) {
    Versions versions = new Versions(history);
    long count = 0;
    for (Op read : history.where(WrittenValues::isRead)) {
      count++;
      for (Sighting seen : versions.sightings(read)) {
        Op write = seen.write();
        String problem = null;
        if (write == null) {
          problem = seen.value() == null ? null : "which nobody wrote";
        } else if (!write.possible()) {
          problem = "although its writer was told that it had not been written: " + write.note();
        } else if (write.start() > read.end()) {
          problem = "before its write began";
        }
        if (problem != null) {
          String why = "A read saw " + seen.describe() + ", " + problem + ".";
          return Finding.invalid(NAME, why, read, write);
        }
      }
    }
    return Finding.validIfAny(NAME, count, "reads");
  }

  private static boolean isRead(Op op) {
    return op.ok() && (op.is(Op.READ) || op.is(Op.READ_ALL) || op.is(Op.FINAL_READ));
  }
}
