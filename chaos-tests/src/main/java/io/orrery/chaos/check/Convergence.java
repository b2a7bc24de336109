package io.orrery.chaos.check;

import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Once healed, the cluster recovers in time, and all its regions and replicas hold the same. */
public final class Convergence implements Checker {
  private static final String NAME = "convergence";

  @Override
  public Finding check(History history) {
    for (Op op : history.where(op -> op.is(Op.RECOVER) && !op.ok())) {
      return Finding.invalid(NAME, "The healed cluster did not recover in time: " + op.note(), op);
    }
    Map<String, Op> firstByPartition = new HashMap<>();
    List<Op> reads = history.where(op -> op.is(Op.FINAL_READ));
    for (Op read : reads) {
      if (!read.ok()) {
        String why = "The recovered cluster failed a final read: " + read.note();
        return Finding.invalid(NAME, why, read);
      }
      Op first = firstByPartition.computeIfAbsent(read.partition(), partition -> read);
      if (first.result() instanceof Map<?, ?> one
          && read.result() instanceof Map<?, ?> other
          && !one.equals(other)) {
        MapDifference<?, ?> difference = Maps.difference(one, other);
        Object key =
            Stream.of(
                    difference.entriesDiffering(),
                    difference.entriesOnlyOnLeft(),
                    difference.entriesOnlyOnRight())
                .flatMap(entries -> entries.keySet().stream())
                .findFirst()
                .orElseThrow();
        String why =
            "In the end %s is %s in %s but %s in %s."
                .formatted(
                    key,
                    Op.show(one.get(key)),
                    first.region(),
                    Op.show(other.get(key)),
                    read.region());
        return Finding.invalid(NAME, why, read, first);
      }
    }
    int replicas = 0;
    for (Op op : history.where(op -> op.is(Op.DIGESTS))) {
      if (!op.ok() || !(op.result() instanceof Map<?, ?> digests)) {
        // One that stays behind in a healed, idle cluster has not converged.
        return Finding.invalid(NAME, "Not every replica gave its digest in time: " + op.note(), op);
      }
      if (new HashSet<>(digests.values()).size() > 1) {
        return Finding.invalid(NAME, "The replicas' digests differ: " + digests, op);
      }
      replicas += digests.size();
    }
    return Finding.validIfAny(NAME, reads.size(), "final reads and " + replicas + " digests");
  }
}
