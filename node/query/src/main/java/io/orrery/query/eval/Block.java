package io.orrery.query.eval;

import static io.orrery.query.value.Atom.TRUE;

import io.orrery.query.QueryLimits;
import io.orrery.query.function.Accumulator;
import io.orrery.query.function.Aggregate;
import io.orrery.query.value.Value;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** A compiled SELECT, apart from its order and window. */
public final class Block {
  /** Gives a source's values to a sink, and returns false as soon as the sink does. */
  interface Rows {
    boolean each(Frame frame, Predicate<Value> sink);
  }

  record Source(Rows rows, boolean each, int slot) {}

  /** The keys and then the aggregates have the slots from {@code firstSlot} on. */
  record Grouping(
      List<Evaluator> keys, List<Aggregate> aggregates, List<Evaluator> inputs, int firstSlot) {
    static final Grouping NONE = new Grouping(List.of(), List.of(), List.of(), 0);
  }

  private final List<Source> sources;
  private final Evaluator where;
  private final Grouping grouping;
  private final Evaluator row;
  private final boolean distinct;

  Block(List<Source> sources, Evaluator where, Grouping grouping, Evaluator row, boolean distinct) {
    this.sources = sources;
    this.where = where;
    this.grouping = grouping;
    this.row = row;
    this.distinct = distinct;
  }

  public boolean isGrouped() {
    return hasKeys() || !grouping.aggregates().isEmpty();
  }

  public boolean hasKeys() {
    return !grouping.keys().isEmpty();
  }

  public int keyCount() {
    return grouping.keys().size();
  }

  /** Whether its aggregates do nothing but count rows. */
  public boolean onlyCounts() {
    return isGrouped()
        && !hasKeys()
        && grouping.aggregates().stream().allMatch(Aggregate.COUNT::equals)
        && grouping.inputs().stream()
            .allMatch(
                input ->
                    input instanceof Evaluator.Constant constant && constant.value().isDefined());
  }

  /**
   * Binds the aliases in every way that passes WHERE, calling the sink for each. Returns false as
   * soon as the sink does.
   */
  public boolean eachTuple(Frame frame, BooleanSupplier sink) {
    return bind(0, frame, sink);
  }

  /** The projection of the current tuple, if the query does not group. */
  public Value row(Frame frame) {
    return row.evaluate(frame);
  }

  public Value row(Frame frame, Group group) {
    int slot = grouping.firstSlot();
    for (Value value : group.values()) {
      frame.slots[slot++] = value;
    }
    for (Accumulator accumulator : group.accumulators()) {
      frame.slots[slot++] = accumulator.result();
    }
    return row.evaluate(frame);
  }

  public List<Value> groupValues(Frame frame) {
    return Arrays.asList(Compiler.evaluateAll(grouping.keys(), frame));
  }

  public Group newGroup(List<Value> values) {
    return new Group(values, grouping.aggregates().stream().map(Accumulator::new).toList());
  }

  public void accumulate(Frame frame, Group group) {
    for (int i = 0; i < grouping.inputs().size(); i++) {
      group.accumulators().get(i).add(grouping.inputs().get(i).evaluate(frame));
    }
  }

  /** Runs it as a subquery. Rows that are undefined are left out. */
  boolean eachRow(Frame frame, Predicate<Value> sink) {
    Set<Value> seen = distinct ? new HashSet<>() : Set.of();
    long[] held = {0};
    Predicate<Value> output =
        value -> {
          if (!value.isDefined() || (distinct && !seen.add(value))) {
            return true;
          }
          QueryLimits.checkValueSize(held[0] += distinct ? value.weight() : 0);
          return sink.test(value);
        };
    if (!isGrouped()) {
      return eachTuple(frame, () -> output.test(row(frame)));
    }
    return groups(frame).stream().allMatch(group -> output.test(row(frame, group)));
  }

  private Collection<Group> groups(Frame frame) {
    Map<List<Value>, Group> groups = new LinkedHashMap<>();
    if (!hasKeys()) {
      groups.put(List.of(), newGroup(List.of()));
    }
    long[] held = {0};
    eachTuple(
        frame,
        () -> {
          int count = groups.size();
          Group group = groups.computeIfAbsent(groupValues(frame), this::newGroup);
          long before = groups.size() > count ? 0 : group.weight();
          accumulate(frame, group);
          QueryLimits.checkValueSize(held[0] += group.weight() - before);
          return true;
        });
    return groups.values();
  }

  private boolean bind(int index, Frame frame, BooleanSupplier sink) {
    if (index == sources.size()) {
      return where.evaluate(frame) != TRUE || sink.getAsBoolean();
    }
    Source source = sources.get(index);
    return source
        .rows()
        .each(
            frame,
            value -> {
              for (Value bound : source.each() ? value.elements() : List.of(value)) {
                frame.step();
                frame.slots[source.slot()] = bound;
                if (!bind(index + 1, frame, sink)) {
                  return false;
                }
              }
              return true;
            });
  }
}
