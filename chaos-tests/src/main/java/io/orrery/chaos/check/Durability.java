package io.orrery.chaos.check;

import io.orrery.chaos.check.Versions.Sighting;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Every acknowledged write is in each region's final state, or was overwritten. The one excuse is
 * an unplanned failover that left the write in the conflicts feed.
 */
public final class Durability implements Checker {
  private static final String NAME = "durability";

  private final long maxLostPerFailover;

  /** Allows each unplanned failover to roll back so many acknowledged writes. */
  public Durability(long maxLostPerFailover) {
    this.maxLostPerFailover = maxLostPerFailover;
  }

  @Override
  public Finding check(History history) {
    Versions versions = new Versions(history);
    List<Op> finalReads = history.where(op -> op.ok() && op.is(Op.FINAL_READ));
    if (finalReads.isEmpty()) {
      return Finding.unknown(NAME, "The history has no final read.");
    }
    for (Op read : finalReads) {
      List<Op> lost = lost(versions, read);
      if (!lost.isEmpty()) {
        Op first = lost.stream().min(Comparator.comparingLong(Op::start)).orElseThrow();
        String why =
            "%d acknowledged writes are in neither the final state of %s nor the conflicts feed."
                    .formatted(lost.size(), read.region())
                + (" The first is " + first.describe() + ".");
        return Finding.invalid(NAME, why, first, read);
      }
    }
    List<Op> failovers = history.where(op -> op.is(Op.UNPLANNED_FAILOVER));
    // A write that was sent again after the failover is both in the feed and in the final state.
    List<Op> rolledBack =
        history.where(
            op ->
                op.isWrite()
                    && op.ok()
                    && versions.rolledBack(op)
                    && !appliedAgain(op, finalReads.get(0), failovers));
    for (Op write : rolledBack) {
      if (failovers.stream().noneMatch(failover -> failover.end() > write.start())) {
        String why = " was acknowledged and then rolled back, with no unplanned failover after it.";
        return Finding.invalid(NAME, write.describe() + why, write);
      }
    }
    if (!rolledBack.isEmpty()
        && (rolledBack.size() - 1L) / failovers.size() >= maxLostPerFailover) {
      String why =
          "%d acknowledged writes were rolled back in %d failovers; each may lose at most %d."
              .formatted(rolledBack.size(), failovers.size(), maxLostPerFailover);
      return Finding.invalid(NAME, why, rolledBack.get(0), failovers.get(0));
    }
    String excused = " (" + rolledBack.size() + " more are in the conflicts feed after a failover)";
    return Finding.validIfAny(
        NAME,
        versions.durable().size(),
        "acknowledged writes" + (rolledBack.isEmpty() ? "" : excused));
  }

  /** Whether the write survives, or may have survived until another overwrote it. */
  private static boolean appliedAgain(Op write, Op finalRead, List<Op> failovers) {
    Object last = finalRead.result() instanceof Map<?, ?> items ? items.get(write.key()) : null;
    if (last instanceof List<?> list) {
      return list.contains(write.written());
    }
    if (last == null || last.equals(write.written())) {
      return last != null;
    }
    // An overwritten value leaves no trace, so go by whether the promoted region acknowledged it.
    return failovers.stream()
        .filter(op -> op.end() > write.start())
        .anyMatch(op -> op.start() < write.end() && write.region().equals(op.region()));
  }

  private static List<Op> lost(Versions versions, Op finalRead) {
    List<Op> lost = new ArrayList<>();
    Set<Object> listed = new HashSet<>();
    if (finalRead.result() instanceof Map<?, ?> items) {
      items.values().stream()
          .filter(List.class::isInstance)
          .forEach(list -> listed.addAll((List<?>) list));
    }
    for (Op write : versions.durable()) {
      if (write.is(Op.APPEND) && !listed.contains(write.written())) {
        lost.add(write);
      }
    }
    for (Sighting seen : versions.sightings(finalRead)) {
      Op missed = versions.missed(seen, finalRead.start());
      if (missed != null && !missed.is(Op.APPEND)) {
        lost.add(missed);
      }
    }
    return lost;
  }
}
