package io.orrery.query;

import static io.orrery.model.OrreryException.badRequest;

import com.google.protobuf.ByteString;
import io.orrery.proto.catalog.Container;
import io.orrery.query.eval.Compiler;
import io.orrery.query.function.Environment;
import io.orrery.query.index.PartitionReader;
import io.orrery.query.plan.Explanation;
import io.orrery.query.plan.Pruning;
import io.orrery.query.plan.QueryPlan;
import io.orrery.query.plan.SdkPlan;
import io.orrery.query.run.Fanout;
import io.orrery.query.run.Futures;
import io.orrery.query.run.Meter;
import io.orrery.query.run.Pages;
import io.orrery.query.run.PartialRun;
import io.orrery.query.run.StoredItems;
import io.orrery.query.syntax.Syntax;
import io.orrery.query.value.Atom;
import io.orrery.query.value.CompactJson;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.JsonReader;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A query with its parameters, checked and ready to run. It holds no state between pages, and
 * threads may share it. Whatever is wrong with it is an {@link OrreryException} with status 400.
 */
public final class Query {
  private final QueryPlan plan;
  private final QueryTarget target;
  private final List<KeyRange> keyRanges;

  private Query(String text, ByteString parameters, QueryTarget target, UserFunctions functions) {
    this.target = target;
    Environment environment =
        new Environment(target.planar(), target.vectorMetrics(), Instant.now(), functions);
    plan = new QueryPlan(Syntax.parse(text), new Compiler(parameters(parameters), environment));
    keyRanges = Pruning.keyRanges(plan.innermost(), target);
  }

  /** The parameters are a JSON array of {@code {name, value}}, or empty. */
  public static Query prepare(String text, ByteString parameters, QueryTarget target) {
    return prepare(text, parameters, target, UserFunctions.NONE);
  }

  public static Query prepare(
      String text, ByteString parameters, QueryTarget target, UserFunctions functions) {
    return new Query(text, parameters, target, functions);
  }

  /** For {@link #runOver}. */
  public static Query prepare(String text, ByteString parameters) {
    return prepare(text, parameters, QueryTarget.of(Container.getDefaultInstance()));
  }

  /** The partition keys that can match, sorted and disjoint. With none it may still give a row. */
  public List<KeyRange> keyRanges() {
    return keyRanges;
  }

  /** Whether the answers of several partitions cannot simply follow one another. */
  public boolean needsMerge() {
    return plan.needsMerge();
  }

  /** Whether {@link #runMergeable} sorts, with continuations that {@link #runMerged} reads too. */
  public boolean onlySorts() {
    return !plan.ordering().isEmpty() && !SdkPlan.mergesParts(plan);
  }

  /** Whether it sorts ties from the newest item to the oldest. */
  public boolean ordersDescending() {
    return plan.innermost().ordering().descends();
  }

  /** The plan for an SDK with these features, given as its header lists them, or null for all. */
  public String planJson(@Nullable String supportedFeatures) {
    return new SdkPlan(plan, keyRanges, target).toJson(supportedFeatures);
  }

  /** How it will run, in lines for people to read. */
  public String explain() {
    return Explanation.of(plan, keyRanges, target.policy());
  }

  /** A page of the final answer for a range that lies in one partition. */
  public Page run(PartitionReader partition, PageRequest request) {
    return Futures.join(
        runMerged(
            List.of(request.range()),
            request,
            part -> CompletableFuture.completedFuture(runPartial(partition, part))));
  }

  /**
   * Like {@link #run}, for an SDK that merges partitions itself. It may then be sent a group or a
   * distinct row more than once, which spares every page from reading the whole partition.
   */
  public Page runMergeable(PartitionReader partition, PageRequest request) {
    if (plan.hasWholeSubquery()
        && !request.range().equals(KeyRange.ALL)
        && !Pruning.isOneKey(keyRanges, target)) {
      throw badRequest(
          "An SDK cannot merge a subquery with DISTINCT, GROUP BY or aggregates across"
              + " partitions. Give a partition key, or use Orrery's client.");
    }
    return SdkPlan.mergesParts(plan)
        ? partialRun(partition, request).groupsSoFar()
        : run(partition, request);
  }

  /** One partition's share of {@link #runMerged}. Only that can read its rows and continuation. */
  public Page runPartial(PartitionReader partition, PageRequest request) {
    return partialRun(partition, request).page();
  }

  /**
   * A page of the final answer over several partitions, whose continuation outlives splits.
   *
   * @param partitions all of them, in key order
   * @param fetchPartial calls {@link #runPartial} on the partition that holds a request's range
   */
  public CompletableFuture<Page> runMerged(
      List<KeyRange> partitions,
      PageRequest request,
      Function<PageRequest, CompletableFuture<Page>> fetchPartial) {
    return CompletableFuture.completedFuture(request)
        .thenCompose(
            checked -> {
              plan.innermost().ordering().checkIndexed(target.policy());
              return Pages.next(plan, new Fanout(partitions, keyRanges, checked, fetchPartial));
            });
  }

  /** A page of the answer over resources, which are compact JSON in a lasting order. */
  public Page runOver(List<ByteString> resources, int maxItems, String continuation) {
    return runOver(resources, PageRequest.first(KeyRange.ALL, maxItems).from(continuation));
  }

  /** Whether it gives a row for one item. It fails with 408 once {@code cancelled} says so. */
  public boolean matches(ByteString item, BooleanSupplier cancelled) {
    PageRequest request =
        new PageRequest(KeyRange.ALL, 1, "", "", QueryLimits.ITEM_TIME, cancelled);
    return !runOver(List.of(item), request).rows().isEmpty();
  }

  private Page runOver(List<ByteString> resources, PageRequest request) {
    List<Value> items = resources.stream().map(CompactJson::read).toList();
    return Futures.join(Pages.next(plan, Fanout.overList(plan.innermost(), items, request)));
  }

  private PartialRun partialRun(PartitionReader partition, PageRequest request) {
    Meter meter = new Meter(request);
    QueryPlan first = plan.innermost();
    StoredItems items =
        new StoredItems(partition, target.renderer(), request.range(), keyRanges, meter);
    return PartialRun.of(first, items, request, meter);
  }

  private static Map<String, Value> parameters(ByteString json) {
    Value list = json.isEmpty() ? JsonArray.EMPTY : JsonReader.parse(json.toStringUtf8());
    if (!(list instanceof JsonArray) && list != Atom.NULL) {
      throw badRequest("The query's parameters must be a JSON array.");
    }
    Map<String, Value> parameters = new HashMap<>();
    for (Value parameter : list.elements()) {
      if (!(parameter.get("name") instanceof Text name) || !name.value().startsWith("@")) {
        throw badRequest("Each parameter needs a name that starts with @.");
      }
      if (parameters.put(name.value(), parameter.get("value")) != null) {
        throw badRequest("The parameter " + name.value() + " is given twice.");
      }
    }
    return parameters;
  }
}
