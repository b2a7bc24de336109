package io.orrery.query.run;

import static io.orrery.query.value.Atom.UNDEFINED;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import io.orrery.query.eval.Block;
import io.orrery.query.eval.Frame;
import io.orrery.query.eval.Group;
import io.orrery.query.function.Accumulator;
import io.orrery.query.plan.QueryPlan;
import io.orrery.query.value.Atom;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.JsonWriter;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import io.orrery.query.value.Values;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The groups of one page: the first few in the order of their keys, from a given key on. That order
 * is what lets a continuation name the next page without holding the groups before it.
 */
final class GroupTable {
  private static final int LONGEST_KEY_CHARS = 128;

  private final QueryPlan plan;
  private final Block block;
  private final List<Value> from;
  private final Smallest<List<Value>, Group> groups;

  /** An empty {@code from} starts at the beginning. */
  GroupTable(QueryPlan plan, List<Value> from, int capacity) {
    this.plan = plan;
    this.block = plan.block();
    this.from = from;
    groups = new Smallest<>(plan.ordering()::compare, (key, group) -> group.weight(), capacity);
  }

  int size() {
    return groups.entries().size();
  }

  long weight() {
    return groups.weight();
  }

  void trim() {
    groups.trim();
  }

  /** The key at which the next page starts, or null if this is the last. */
  @Nullable List<Value> cutoff() {
    return groups.cutoff();
  }

  /** Adds the tuple that the frame holds. */
  void add(Frame frame, Value item) {
    List<Value> values = block.isGrouped() ? block.groupValues(frame) : List.of(block.row(frame));
    if (!block.isGrouped() && !values.get(0).isDefined()) {
      return;
    }
    Group group = find(key(values, item), values);
    if (group != null) {
      long before = group.weight();
      block.accumulate(frame, group);
      groups.grew(group.weight() - before);
    }
  }

  void addCount(long count) {
    requireNonNull(find(List.of(), List.of()))
        .accumulators()
        .forEach(counter -> counter.addCount(count));
  }

  Value toJson() {
    List<Value> all = new ArrayList<>();
    groups
        .entries()
        .forEach(
            (key, group) ->
                all.add(
                    JsonArray.of(
                        Values.box(key),
                        Values.box(group.values()),
                        JsonArray.of(Lists.transform(group.accumulators(), Accumulator::state)))));
    List<Value> cutoff = groups.cutoff();
    return JsonArray.of(JsonArray.of(all), cutoff == null ? UNDEFINED : Values.box(cutoff));
  }

  /** Takes in what {@link #toJson} gave for other items. */
  void merge(Value json) {
    if (json.at(1).isDefined()) {
      groups.cutAt(Values.unbox(json.at(1)));
    }
    for (Value other : json.at(0).elements()) {
      List<Value> values = Values.unbox(other.at(1));
      if (values.size() != (block.isGrouped() ? block.keyCount() : 1)) {
        throw Tokens.invalid();
      }
      Group group = find(Values.unbox(other.at(0)), values);
      for (int i = 0; group != null && i < group.accumulators().size(); i++) {
        long before = group.weight();
        group.accumulators().get(i).merge(other.at(2).at(i));
        groups.grew(group.weight() - before);
      }
    }
    groups.trim();
  }

  List<ByteString> rows(Frame frame) {
    if (block.isGrouped() && !block.hasKeys()) {
      find(List.of(), List.of());
    }
    return groups.entries().values().stream()
        .map(
            group ->
                block.isGrouped() ? block.row(frame.at(UNDEFINED), group) : group.values().get(0))
        .filter(Value::isDefined)
        .map(JsonWriter::bytes)
        .toList();
  }

  /** Null if the group belongs to another page. */
  private @Nullable Group find(List<Value> key, List<Value> values) {
    Group group = groups.entries().get(key);
    if (group == null && groups.admits(key) && plan.ordering().compare(key, from) >= 0) {
      group = block.newGroup(values.stream().map(Values::detach).toList());
      groups.put(key, group);
    }
    return group;
  }

  private List<Value> key(List<Value> values, Value item) {
    List<Value> key =
        plan.ordering().isEmpty()
            ? new ArrayList<>(values.size())
            : new ArrayList<>(plan.ordering().keysOf(item));
    for (Value value : values) {
      key.add(abridge(value));
    }
    return key;
  }

  /** Keys end up in continuations, so a large one is replaced by its hash. */
  private static Value abridge(Value value) {
    boolean small =
        value instanceof Text text
            ? text.value().length() <= LONGEST_KEY_CHARS
            : value instanceof Num || value instanceof Atom;
    if (small) {
      return value;
    }
    Hasher hasher = Hashing.murmur3_128().newHasher();
    Values.digest(value, hasher);
    ByteBuffer hash = ByteBuffer.wrap(hasher.hash().asBytes());
    // Four halves, because numbers compare as doubles.
    return JsonArray.of(
        Num.of(hash.getInt()), Num.of(hash.getInt()), Num.of(hash.getInt()), Num.of(hash.getInt()));
  }
}
