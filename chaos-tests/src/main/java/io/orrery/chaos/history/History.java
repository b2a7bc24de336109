package io.orrery.chaos.history;

import static java.util.Comparator.comparingLong;

import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/**
 * Operations in the order in which they began.
 *
 * @param timed false when the file gave no times, so that starts and ends only count events
 */
public record History(List<Op> ops, boolean timed) {
  public History {
    ops = ops.stream().sorted(comparingLong(Op::start)).toList();
  }

  public List<Op> where(Predicate<Op> test) {
    return ops.stream().filter(test).toList();
  }

  public History only(Predicate<Op> test) {
    return new History(where(test), timed);
  }

  public List<String> partitions() {
    return ops.stream()
        .map(Op::partition)
        .filter(name -> !name.isEmpty())
        .distinct()
        .sorted()
        .toList();
  }

  /** One history for each logical partition. Each keeps the operations that belong to none. */
  public List<History> byPartition() {
    List<History> parts =
        partitions().stream()
            .map(name -> only(op -> op.partition().isEmpty() || op.partition().equals(name)))
            .toList();
    return parts.isEmpty() ? List.of(this) : parts;
  }

  /** Says when an operation ran. */
  public String span(Op op) {
    return timed
        ? String.format(Locale.ROOT, "%.4f to %.4f s", op.start() / 1e9, op.end() / 1e9)
        : "events " + op.start() + " to " + op.end();
  }
}
