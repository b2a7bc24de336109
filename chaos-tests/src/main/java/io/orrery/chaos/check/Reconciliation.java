package io.orrery.chaos.check;

import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.store.Document;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * With every region writing: each acknowledged write is in the final state, by itself or within a
 * longer list, or else in the conflicts feed; no two items share a unique key; and a session finds
 * the items that it has added, wherever it reads.
 */
public final class Reconciliation implements Checker {
  private static final String NAME = "reconciliation";

  private final boolean sessions;

  /** The last is asked only if sessions are promised. */
  public Reconciliation(boolean sessions) {
    this.sessions = sessions;
  }

  @Override
  public Finding check(History history) {
    Set<Object> reported = new HashSet<>();
    history
        .where(op -> op.ok() && op.is(Op.CONFLICTS))
        .forEach(op -> addValues(op.result(), reported));
    List<Op> writes = history.where(op -> op.isWrite() && op.ok());
    List<Op> finalReads = history.where(op -> op.ok() && op.is(Op.FINAL_READ));
    if (finalReads.isEmpty()) {
      return Finding.unknown(NAME, "The history has no final read.");
    }
    Set<Object> kept = new HashSet<>();
    for (Op read : finalReads) {
      Map<?, ?> items = read.result() instanceof Map<?, ?> found ? found : Map.of();
      Map<String, Object> holders = new HashMap<>();
      for (Object key : items.keySet()) {
        Object other = holders.put(Document.slotOf(key.toString()), key);
        if (other != null) {
          return Finding.invalid(
              NAME,
              "%s and %s share a unique key in %s.".formatted(other, key, read.region()),
              read);
        }
      }
      kept.clear();
      items.values().forEach(content -> addValues(content, kept));
      for (Op write : writes) {
        if (!kept.contains(write.written()) && !reported.contains(write.written())) {
          return Finding.invalid(
              NAME,
              "%s is in neither the final state of %s nor the conflicts feed."
                  .formatted(write.describe(), read.region()),
              write,
              read);
        }
      }
    }
    Map<String, Op> added = new HashMap<>();
    for (Op op : history.where(op -> sessions && op.ok())) {
      Op add = added.get(op.key());
      if (op.is(Op.ADD)) {
        added.put(op.key(), op);
      } else if (op.is(Op.READ)
          && op.result() == null
          && add != null
          && add.process() == op.process()) {
        return Finding.invalid(
            NAME, op.describe() + " missed the session's own " + add.describe() + ".", add, op);
      }
    }
    long losers = writes.stream().filter(write -> !kept.contains(write.written())).count();
    return Finding.validIfAny(
        NAME,
        writes.size(),
        "acknowledged writes (" + losers + " lost a conflict, and are in the feed)");
  }

  private static void addValues(@Nullable Object content, Set<Object> values) {
    if (content instanceof List<?> list) {
      values.addAll(list);
    } else if (content != null) {
      values.add(content);
    }
  }
}
