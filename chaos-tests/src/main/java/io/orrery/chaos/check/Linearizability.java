package io.orrery.chaos.check;

import static java.util.Comparator.comparingLong;

import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Each key behaves as one register on which every operation takes effect at one instant. */
public final class Linearizability implements Checker {
  private static final String NAME = "linearizability";
  private static final int MAX_OVERLAPPING_SHOWN = 5;

  /** A path takes about 250 bytes. */
  private static final long DEFAULT_BUDGET =
      Math.min(8_000_000, Runtime.getRuntime().maxMemory() / 500);

  private final @Nullable Object initial;
  private final long budget;

  /** Registers start with the value given, or unset. */
  public Linearizability(@Nullable Object initial) {
    this(initial, DEFAULT_BUDGET);
  }

  Linearizability(@Nullable Object initial, long budget) {
    this.initial = initial;
    this.budget = budget;
  }

  @Override
  public Finding check(History history) {
    Map<String, List<Op>> byKey = new LinkedHashMap<>();
    long answered = 0;
    for (Op op : history.where(Linearizability::matters)) {
      byKey.computeIfAbsent(op.key(), key -> new ArrayList<>()).add(op);
      answered += op.outcome() == Outcome.UNKNOWN ? 0 : 1;
    }
    String hard = null;
    for (Map.Entry<String, List<Op>> key : byKey.entrySet()) {
      Search search = new Search(key.getValue(), budget);
      switch (search.run(Model.state(initial))) {
        case IMPOSSIBLE -> {
          return explain(search.obstacle(), key.getValue());
        }
        case GAVE_UP -> hard = key.getKey();
        case FOUND -> {}
      }
    }
    if (hard != null) {
      return Finding.unknown(
          NAME, "Too many operations overlap" + onKey(hard) + " for the search to finish.");
    }
    // Jepsen's checkers call such a history valid too. A run is held to Coverage as well.
    if (answered == 0 && history.ops().stream().noneMatch(op -> op.byClient() && op.ok())) {
      return Finding.valid(NAME, "No operation succeeded, so there is nothing to put in order.");
    }
    return Finding.validIfAny(
        NAME, answered, "operations on " + byKey.size() + (byKey.size() == 1 ? " key" : " keys"));
  }

  private static boolean matters(Op op) {
    if (!op.byClient() || op.is(Op.READ_ALL)) {
      return false;
    }
    return op.is(Op.READ)
        ? op.ok()
        : op.possible() || (op.is(Op.CAS) && op.outcome() == Outcome.REFUSED);
  }

  /** Shows where the value came from, what had replaced it, and what was under way. */
  private Finding explain(Op obstacle, List<Op> ops) {
    Object wanted = obstacle.is(Op.CAS) ? Model.expected(obstacle) : obstacle.result();
    Op source = null;
    Op latest = null;
    List<Op> context = new ArrayList<>();
    for (Op op : ops) {
      if (op.start() > obstacle.end() || op.equals(obstacle) || op.outcome() == Outcome.REFUSED) {
        continue;
      }
      Object left = op.is(Op.READ) ? op.result() : op.written();
      if (op.isWrite() && Objects.equals(left, wanted)) {
        source = op;
      } else if (op.settled() < obstacle.start()) {
        // The latest to begin is the one most surely after the source.
        latest = op.isWrite() || !Objects.equals(left, wanted) ? op : latest;
      } else if (op.isWrite()) {
        context.add(op);
      }
    }
    context.sort(comparingLong(Op::start).reversed());
    context = new ArrayList<>(context.subList(0, Math.min(context.size(), MAX_OVERLAPPING_SHOWN)));
    String why = "No order of the operations" + onKey(obstacle.key()) + " allows ";
    why += obstacle.describe() + ".";
    boolean unwritten =
        source == null
            && wanted != null
            && !wanted.equals(initial)
            && ops.stream().noneMatch(op -> op.is(Op.APPEND));
    if (unwritten && obstacle.ok()) {
      return Finding.invalid(NAME, why + " Nothing had written " + Op.show(wanted) + ".", obstacle);
    }
    if (latest != null && obstacle.outcome() != Outcome.REFUSED) {
      why += " Before it began, " + latest.describe() + " had finished.";
      if (source != null && source.settled() < latest.start()) {
        why += " The last write of " + Op.show(wanted) + " had finished before that.";
        context.clear();
      }
    }
    context.add(source);
    context.add(latest);
    return Finding.invalid(NAME, why, obstacle, context.toArray(Op[]::new));
  }

  private static String onKey(String key) {
    return key.isEmpty() ? "" : " on key " + key;
  }
}
