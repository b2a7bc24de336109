package io.orrery.query.run;

import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.plan.QueryPlan;
import io.orrery.query.run.Fanout.Segment;
import io.orrery.query.value.CompactJson;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.Value;
import io.orrery.query.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Reads every partition to the end for one page of groups. When time runs out it hands back the
 * groups so far in its state, provided that they are few enough for a continuation.
 */
final class GroupMerge extends Merge {
  private static final int MOST_STATE_CHARS = 2048;

  private final QueryPlan plan;
  private final Value from;
  private final GroupTable table;
  private List<Segment> pending;
  private boolean hurried = true;

  GroupMerge(QueryPlan plan, Fanout fanout, Value state, int wanted) {
    super(fanout, wanted);
    this.plan = plan;
    from = state.isDefined() ? state.at(0) : JsonArray.EMPTY;
    if (plan.block().isGrouped() && !plan.block().hasKeys() && !from.equals(JsonArray.EMPTY)) {
      throw Tokens.invalid();
    }
    table = new GroupTable(plan, Values.unbox(from), wanted);
    pending = fanout.segments(state.at(1));
    table.merge(state.at(2));
  }

  @Override
  CompletableFuture<Boolean> step() {
    return Futures.all(
            pending.stream()
                .map(
                    next ->
                        fanout.fetch(
                            next.range(), JsonArray.of(from, next.cursor()), wanted, hurried))
                .toList())
        .thenApply(
            pages -> {
              List<Segment> unfinished = new ArrayList<>();
              for (int i = 0; i < pages.size(); i++) {
                pages.get(i).rows().forEach(groups -> table.merge(CompactJson.read(groups)));
                if (!pages.get(i).continuation().isEmpty()) {
                  unfinished.add(pending.get(i).after(pages.get(i)));
                }
              }
              pending = unfinished;
              if (pending.isEmpty()) {
                rows.addAll(table.rows(plan.newFrame(fanout.meter::checkCancelled)));
                return false;
              }
              hurried = !fanout.meter.outOfTime();
              return hurried || Tokens.inner(state()).length() > MOST_STATE_CHARS;
            });
  }

  @Override
  Value state() {
    if (!pending.isEmpty()) {
      return JsonArray.of(from, Fanout.toJson(pending), table.toJson());
    }
    List<Value> cutoff = table.cutoff();
    return cutoff == null ? UNDEFINED : JsonArray.of(Values.box(cutoff));
  }
}
