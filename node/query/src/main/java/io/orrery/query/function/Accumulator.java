package io.orrery.query.function;

import static io.orrery.query.value.Atom.TRUE;
import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.QueryLimits;
import io.orrery.query.value.Atom;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.Num;
import io.orrery.query.value.Value;
import io.orrery.query.value.Values;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;

/** An aggregate part-way. Undefined inputs are skipped, and one of the wrong type spoils it. */
public final class Accumulator {
  private final Aggregate aggregate;
  private final Collection<Value> collected;
  private long count;
  private double sum;
  private Value extreme = UNDEFINED;
  private boolean spoiled;
  private long collectedWeight;

  public Accumulator(Aggregate aggregate) {
    this.aggregate = aggregate;
    collected = aggregate == Aggregate.MAKESET ? new LinkedHashSet<>() : new ArrayList<>();
  }

  public void add(Value value) {
    if (!value.isDefined()) {
      return;
    }
    switch (aggregate) {
      case COUNT -> count++;
      case COUNTIF -> count += value == TRUE ? 1 : 0;
      case SUM, AVG -> {
        count++;
        if (value instanceof Num number) {
          sum += number.value();
        } else {
          spoiled = true;
        }
      }
      case MIN, MAX -> {
        int order = aggregate == Aggregate.MIN ? -1 : 1;
        if (!value.type().isPrimitive()) {
          spoiled = true;
        } else if (!extreme.isDefined()
            || Integer.signum(Values.compare(value, extreme)) == order) {
          extreme = value;
        }
      }
      case MAKELIST, MAKESET -> {
        collectedWeight += collected.add(Values.detach(value)) ? value.weight() : 0;
        QueryLimits.checkValueSize(collectedWeight);
      }
    }
  }

  /** For COUNT, when an index has done the counting. */
  public void addCount(long more) {
    count += more;
  }

  public long weight() {
    return 64 + extreme.weight() + collectedWeight;
  }

  public Value result() {
    return spoiled
        ? UNDEFINED
        : switch (aggregate) {
          case COUNT, COUNTIF -> Num.of(count);
          case SUM -> Num.of(sum);
          case AVG -> count == 0 ? UNDEFINED : Num.of(sum / (double) count);
          case MIN, MAX -> extreme;
          case MAKELIST, MAKESET -> JsonArray.of(collected);
        };
  }

  /** What {@link #merge} needs to carry on from here. */
  public Value state() {
    Value values = extreme.isDefined() ? JsonArray.of(extreme) : JsonArray.of(collected);
    return JsonArray.of(Num.of(count), Num.of(sum), Atom.of(spoiled), values);
  }

  public void merge(Value state) {
    count += state.at(0) instanceof Num more ? more.whole() : 0;
    sum += state.at(1) instanceof Num more ? more.value() : 0;
    spoiled |= state.at(2) == TRUE;
    state.at(3).elements().forEach(this::add);
  }
}
