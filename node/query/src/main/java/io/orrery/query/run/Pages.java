package io.orrery.query.run;

import com.google.protobuf.ByteString;
import io.orrery.query.Page;
import io.orrery.query.PageRequest;
import io.orrery.query.QueryLimits;
import io.orrery.query.plan.QueryPlan;
import io.orrery.query.value.Atom;
import io.orrery.query.value.CompactJson;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.Num;
import io.orrery.query.value.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Makes one page of a query's final answer: runs its stages, and applies its window. */
public final class Pages {
  private final QueryPlan plan;
  private final Fanout fanout;
  private final String kind;
  private List<ByteString> rows = List.of();
  private Value state;

  /** The rows of the result that have been skipped or returned, by earlier pages too. */
  private long passed;

  private Pages(QueryPlan plan, Fanout fanout) {
    this.plan = plan;
    this.fanout = fanout;
    kind = plan.isGrouped() ? "g" : plan.ordering().isEmpty() ? "u" : "o";
    Value token = Tokens.decode(kind, fanout.request.continuation());
    passed = token.isDefined() ? Tokens.count(token.at(0)) : 0;
    state = token.at(1);
  }

  public static CompletableFuture<Page> next(QueryPlan plan, Fanout fanout) {
    QueryPlan input = plan.input();
    if (input == null) {
      return new Pages(
              plan,
              plan.readsItems()
                  ? fanout
                  : Fanout.overList(plan, List.of(Atom.NULL), fanout.request))
          .page();
    }
    Collection<Value> items = plan.distinctInput() ? new LinkedHashSet<>() : new ArrayList<>();
    return collect(input, fanout, items)
        .thenCompose(
            done -> {
              Fanout collected = Fanout.overList(plan, List.copyOf(items), fanout.request);
              collected.spend(fanout.spent());
              return new Pages(plan, collected).page();
            });
  }

  private static CompletableFuture<Void> collect(
      QueryPlan plan, Fanout fanout, Collection<Value> into) {
    PageRequest whole = fanout.request;
    String[] continuation = {""};
    long[] held = {0};
    return Futures.repeat(
        () ->
            next(
                    plan,
                    fanout.with(
                        new PageRequest(
                            whole.range(),
                            0,
                            continuation[0],
                            "",
                            whole.time(),
                            whole.cancelled())))
                .thenApply(
                    page -> {
                      fanout.spend(page.metrics());
                      for (ByteString row : page.rows()) {
                        Value value = CompactJson.read(row);
                        QueryLimits.checkValueSize(held[0] += into.add(value) ? value.weight() : 0);
                      }
                      continuation[0] = page.continuation();
                      return !page.continuation().isEmpty();
                    }));
  }

  private CompletableFuture<Page> page() {
    if (left() <= 0) {
      return CompletableFuture.completedFuture(new Page(List.of(), "", fanout.spent()));
    }
    return Futures.repeat(this::batch)
        .thenApply(
            done ->
                new Page(
                    rows,
                    hasMore() ? Tokens.encode(kind, JsonArray.of(Num.of(passed), state)) : "",
                    fanout.spent().withOutput(rows)));
  }

  private CompletableFuture<Boolean> batch() {
    long toSkip = Math.max(0, plan.offset() - passed);
    int wanted =
        (int)
            Math.min(
                PartialRun.MOST_ROWS,
                toSkip + Math.min(left(), PartialRun.pageSize(fanout.request)));
    Merge merge =
        plan.isGrouped()
            ? new GroupMerge(plan, fanout, state, wanted)
            : plan.ordering().isEmpty()
                ? new UnorderedMerge(fanout, state, wanted)
                : new OrderedMerge(plan.ordering(), fanout, state, wanted);
    return Futures.repeat(merge::step)
        .thenApply(
            done -> {
              rows =
                  merge.rows.subList((int) Math.min(toSkip, merge.rows.size()), merge.rows.size());
              passed += merge.rows.size();
              state = merge.state();
              return rows.isEmpty() && hasMore() && !fanout.meter.outOfTime();
            });
  }

  /** How many more rows the window lets through. */
  private long left() {
    return plan.limit() - Math.max(0, passed - plan.offset());
  }

  private boolean hasMore() {
    return state.isDefined() && left() > 0;
  }
}
