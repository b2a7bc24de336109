package io.orrery.chaos.check;

import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import java.util.List;

/** A run proves something only if enough succeeded and each nemesis was seen to have an effect. */
public final class Coverage implements Checker {
  private static final String NAME = "coverage";
  private static final int MIN_SUCCESSES = 20;

  private final List<String> nemeses;

  /** Takes the names of the nemeses that were asked for. */
  public Coverage(List<String> nemeses) {
    this.nemeses = nemeses;
  }

  @Override
  public Finding check(History history) {
    int writes = history.where(op -> op.byClient() && op.ok() && op.isWrite()).size();
    int reads = history.where(op -> op.byClient() && op.ok() && !op.isWrite()).size();
    int unsettled =
        history
            .where(op -> op.byClient() && op.isWrite() && op.outcome() == Outcome.UNKNOWN)
            .size();
    String counts = "%d reads and %d writes succeeded".formatted(reads, writes);
    if (Math.min(reads, writes) < MIN_SUCCESSES) {
      return Finding.unknown(
          NAME, "Only " + counts + "; " + MIN_SUCCESSES + " of each are needed.");
    }
    List<Op> faults = history.where(op -> op.process() == Op.NEMESIS && op.ok());
    List<String> unseen =
        nemeses.stream().filter(name -> faults.stream().noneMatch(op -> op.is(name))).toList();
    if (!unseen.isEmpty()) {
      return Finding.unknown(NAME, "No effect was seen of " + String.join(", ", unseen) + ".");
    }
    return Finding.valid(
        NAME,
        "%s. Writes with unknown outcomes: %d. Faults that took effect: %d."
            .formatted(counts, unsettled, faults.size()));
  }
}
