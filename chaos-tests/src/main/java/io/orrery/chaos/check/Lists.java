package io.orrery.chaos.check;

import io.orrery.chaos.history.BadHistoryException;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The appends and reads of a list-append history, whether alone or inside transactions. */
final class Lists {
  record Read(Op op, String key, List<?> elements) {}

  private final Map<String, Map<Object, Op>> appends = new LinkedHashMap<>();
  private final List<Read> reads = new ArrayList<>();
  private final Map<String, Read> longest = new HashMap<>();

  /** Leaves out the reads that hold a write which a failover rolled back. */
  Lists(History history) {
    for (Op op : history.ops()) {
      if (op.is(Op.TRANSACTION)) {
        addSteps(op);
      } else if (op.is(Op.APPEND)) {
        addAppend(op, op.key(), op.argument());
      } else if (op.is(Op.READ)) {
        addRead(op, op.key(), op.result());
      } else if (op.is(Op.FINAL_READ) && op.result() instanceof Map<?, ?> items) {
        items.forEach((key, list) -> addRead(op, key.toString(), list));
      } else if (op.byClient()) {
        throw new BadHistoryException("a list cannot " + op.describe() + "; try another model");
      }
    }
    Versions versions = new Versions(history);
    reads.removeIf(
        read ->
            read.elements().stream()
                .map(element -> appendOf(read.key(), element))
                .anyMatch(append -> append != null && versions.rolledBack(append)));
    for (Read read : reads) {
      longest.merge(read.key(), read, (a, b) -> b.elements().size() > a.elements().size() ? b : a);
    }
  }

  List<Read> reads() {
    return reads;
  }

  /** Each key's appends, by element. */
  Map<String, Map<Object, Op>> appends() {
    return appends;
  }

  @Nullable Op appendOf(String key, @Nullable Object element) {
    Map<Object, Op> ofKey = appends.get(key);
    return ofKey == null ? null : ofKey.get(element);
  }

  @Nullable Read longest(String key) {
    return longest.get(key);
  }

  /** A key's elements in the order in which they were appended, as far as any read shows. */
  List<?> order(String key) {
    Read read = longest.get(key);
    return read == null ? List.of() : read.elements();
  }

  private void addSteps(Op op) {
    if (!((op.ok() ? op.result() : op.argument()) instanceof List<?> steps)) {
      throw new BadHistoryException("a transaction is a list of steps: " + op.describe());
    }
    for (Object each : steps) {
      if (each instanceof List<?> step && step.size() == 3 && "r".equals(step.get(0))) {
        addRead(op, String.valueOf(step.get(1)), step.get(2));
      } else if (each instanceof List<?> step && step.size() == 3 && "append".equals(step.get(0))) {
        addAppend(op, String.valueOf(step.get(1)), step.get(2));
      } else {
        throw new BadHistoryException(
            "a step is [:append key element] or [:r key list], not " + Op.show(each));
      }
    }
  }

  private void addAppend(Op op, String key, @Nullable Object element) {
    if (element == null
        || appends.computeIfAbsent(key, k -> new LinkedHashMap<>()).put(element, op) != null) {
      throw new BadHistoryException("each element must be new to its list: " + op.describe());
    }
  }

  private void addRead(Op op, String key, @Nullable Object value) {
    if (value != null && !(value instanceof List)) {
      throw new BadHistoryException("not a list: " + op.describe() + "; try another model");
    }
    if (op.ok()) {
      reads.add(new Read(op, key, value instanceof List<?> list ? list : List.of()));
    }
  }
}
