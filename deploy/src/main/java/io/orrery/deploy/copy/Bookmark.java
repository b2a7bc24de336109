package io.orrery.deploy.copy;

import java.util.ArrayList;
import java.util.List;

/**
 * How far a copy has got. Whatever it did after this is safe to do again.
 *
 * @param pass counts the passes over the source
 * @param scan the continuation of the listing that the phase is going through
 * @param positions for each feed range, a continuation of its all-versions feed
 * @param displacing whether an item may be away from its home
 */
record Bookmark(int pass, Phase phase, String scan, List<String> positions, boolean displacing) {
  static final Bookmark NEW = new Bookmark(0, Phase.BEGIN, "", List.of(), false);

  /** In the order in which they run. */
  enum Phase {
    /** A pass is due. */
    BEGIN,
    /** Copies every item of the source. */
    SCAN,
    /** Deletes what earlier passes wrote and this one did not. */
    SWEEP,
    /** Applies the changes since the pass began. */
    FEED
  }

  Bookmark nextPass(List<String> now) {
    return new Bookmark(pass + 1, Phase.SCAN, "", now, displacing);
  }

  Bookmark at(Phase next, String continuation) {
    return new Bookmark(pass, next, continuation, positions, displacing);
  }

  Bookmark withPosition(int range, String continuation) {
    List<String> next = new ArrayList<>(positions);
    next.set(range, continuation);
    return new Bookmark(pass, phase, scan, next, displacing);
  }

  Bookmark withDisplacing() {
    return new Bookmark(pass, phase, scan, positions, true);
  }
}
