package io.orrery.chaos.check;

import static java.util.Comparator.comparingLong;

import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/**
 * Looks for an order of one key's operations that respects real time and the model.
 *
 * <p>It goes through the answers in order of time. At each, the operation answered must have taken
 * effect, after as few of the other open ones as will do. It backs up when none will. Operations
 * with unknown outcomes stay open for ever, so two rules keep them cheap: of those with the same
 * effect the earliest is used first, and a position reached again with more of them used is
 * dropped.
 */
final class Search {
  /** How a search ended. */
  enum End {
    FOUND,
    IMPOSSIBLE,
    GAVE_UP
  }

  /** An operation and the bit that stands for it. Answered ones hand their bit on. */
  private record Slot(Op op, int bit) {}

  private record Position(Object state, BigInteger applied) {}

  private record Path(Position position, BigInteger unknownUsed) {}

  /** One answer, with the operations open at that moment and the paths still to try. */
  private record Stage(
      Slot answered, List<Slot> open, Queue<Path> paths, Map<Position, List<BigInteger>> visited) {}

  private final Model model;
  private final List<Stage> stages = new ArrayList<>();
  private final Map<List<Object>, List<Slot>> unknownByEffect = new LinkedHashMap<>();
  private long budget;
  private int furthest;

  /**
   * Prepares a search.
   *
   * @param ops in order of their starts, without those that did and saw nothing
   * @param budget how many paths may be kept before giving up
   */
  Search(List<Op> ops, long budget) {
    this.model = new Model(ops);
    this.budget = budget;
    List<Op> answered = new ArrayList<>();
    int unknowns = 0;
    for (Op op : ops) {
      if (op.outcome() == Outcome.UNKNOWN) {
        unknownByEffect
            .computeIfAbsent(model.effect(op), effect -> new ArrayList<>())
            .add(new Slot(op, unknowns++));
      } else {
        answered.add(op);
      }
    }
    List<Slot> open = new ArrayList<>();
    BitSet taken = new BitSet();
    int started = 0;
    for (int index = 0; index < answered.size(); index++) {
      while (started < answered.size()
          && (open.isEmpty() || answered.get(started).start() <= firstToEnd(open).op().end())) {
        int bit = taken.nextClearBit(0);
        taken.set(bit);
        open.add(new Slot(answered.get(started++), bit));
      }
      Slot next = firstToEnd(open);
      stages.add(new Stage(next, List.copyOf(open), new ArrayDeque<>(2), new HashMap<>(4)));
      open.remove(next);
      taken.clear(next.bit());
      this.budget -= open.size() / 8;
      if (this.budget < 0) {
        return;
      }
    }
  }

  private static Slot firstToEnd(List<Slot> open) {
    return open.stream().min(comparingLong(slot -> slot.op().end())).orElseThrow();
  }

  End run(Object initial) {
    if (stages.isEmpty()) {
      return End.FOUND;
    }
    offer(stages.get(0), initial, BigInteger.ZERO, BigInteger.ZERO);
    int at = 0;
    while (at >= 0) {
      if (budget < 0) {
        return End.GAVE_UP;
      }
      Stage stage = stages.get(at);
      Path path = stage.paths().poll();
      if (path == null) {
        at--;
      } else if (!path.position().applied().testBit(stage.answered().bit())) {
        expand(stage, path);
      } else if (++at == stages.size()) {
        return End.FOUND;
      } else {
        furthest = Math.max(furthest, at);
        BigInteger applied = path.position().applied().clearBit(stage.answered().bit());
        offer(stages.get(at), path.position().state(), applied, path.unknownUsed());
      }
    }
    return End.IMPOSSIBLE;
  }

  /** The first operation that no order could get past. */
  Op obstacle() {
    return stages.get(furthest).answered().op();
  }

  private void expand(Stage stage, Path path) {
    Object state = path.position().state();
    BigInteger applied = path.position().applied();
    apply(stage, path, stage.answered());
    for (Slot slot : stage.open()) {
      if (slot.bit() != stage.answered().bit() && !applied.testBit(slot.bit())) {
        apply(stage, path, slot);
      }
    }
    for (List<Slot> alike : unknownByEffect.values()) {
      for (Slot slot : alike) {
        if (slot.op().start() > stage.answered().op().end()) {
          break;
        }
        if (!path.unknownUsed().testBit(slot.bit())) {
          Object next = model.step(state, slot.op());
          if (next != null) {
            offer(stage, next, applied, path.unknownUsed().setBit(slot.bit()));
          }
          break;
        }
      }
    }
  }

  private void apply(Stage stage, Path path, Slot slot) {
    Object next = model.step(path.position().state(), slot.op());
    if (next != null) {
      offer(stage, next, path.position().applied().setBit(slot.bit()), path.unknownUsed());
    }
  }

  private void offer(Stage stage, Object state, BigInteger applied, BigInteger unknownUsed) {
    // A read that fits now never gains by waiting.
    BigInteger withReads = applied;
    for (Slot slot : stage.open()) {
      if (Model.changesNothing(slot.op())
          && !withReads.testBit(slot.bit())
          && model.step(state, slot.op()) != null) {
        withReads = withReads.setBit(slot.bit());
      }
    }
    Position position = new Position(state, withReads);
    List<BigInteger> earlier = stage.visited().computeIfAbsent(position, p -> new ArrayList<>(1));
    for (BigInteger used : earlier) {
      if (used.andNot(unknownUsed).signum() == 0) {
        return;
      }
    }
    budget -= 1 + earlier.size() / 16;
    earlier.add(unknownUsed);
    stage.paths().add(new Path(position, unknownUsed));
  }
}
