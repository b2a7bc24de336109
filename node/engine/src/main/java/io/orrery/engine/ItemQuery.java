package io.orrery.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.protobuf.ByteString;
import io.orrery.model.Charges;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.QueryOperation;
import io.orrery.proto.api.ReadFeed;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.peer.PartitionCall;
import io.orrery.proto.peer.PartitionQuery;
import io.orrery.proto.peer.PartitionQuery.Rows;
import io.orrery.proto.peer.QueryPage;
import io.orrery.query.KeyRange;
import io.orrery.query.Page;
import io.orrery.query.PageRequest;
import io.orrery.query.Query;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/** One page of a query over a container's items: finds its partitions, asks them and merges. */
final class ItemQuery {
  /**
   * @param sliceMillis how long a partition may work on one call
   */
  record Means(
      Router router,
      Executor merger,
      long sliceMillis,
      BooleanSupplier cancelled,
      ScriptFunctions functions) {}

  /** A page is cut short after this, which leaves room within a request's time limit. */
  private static final Duration PAGE_TIME = Duration.ofSeconds(2);

  private final Means means;
  private final Request request;
  private final Engine.Entrance entrance;
  private final Route route;
  private final QueryOperation operation;
  private final Query query;

  /** The halves that stand in for the range that was asked for, if any do. */
  private final List<Route.Range> heirs;

  /** The latest answer of each range that was asked, by its id. */
  private final Map<String, Response.Builder> answers = new TreeMap<>();

  private boolean sessionLost;
  private double charge;

  ItemQuery(Means means, Request request, Engine.Entrance entrance, Route route) {
    this.means = means;
    this.request = request;
    this.entrance = entrance;
    this.route = route;
    operation = request.getQuery();
    query =
        Query.prepare(
            operation.getText(), operation.getParameters(), route.queryTarget(), means.functions());
    heirs =
        operation.getSortsAcrossSplits() && query.onlySorts()
            ? route.ranges().stream()
                .filter(range -> range.descendsFrom(operation.getScope().getRangeId()))
                .toList()
            : List.of();
  }

  CompletableFuture<Response> start() {
    return switch (operation.getMode()) {
      case RUN, RUN_FOR_SDK -> run();
      case PLAN ->
          describe(
              query.planJson(
                  operation.hasSupportedFeatures() ? operation.getSupportedFeatures() : null));
      case EXPLAIN ->
          describe(
              "%s%nPartitions: %d of %d"
                  .formatted(
                      query.explain().stripTrailing(),
                      scope().map(scope -> touched(scope).size()).orElse(0),
                      route.ranges().size()));
      case UNRECOGNIZED -> throw OrreryException.badRequest("The query's mode is unknown.");
    };
  }

  private CompletableFuture<Response> describe(String text) {
    return completedFuture(
        route.response(request, 200).setBody(ByteString.copyFromUtf8(text)).build());
  }

  private CompletableFuture<Response> run() {
    KeyRange scope = scope().orElse(null);
    if (scope == null) {
      return completedFuture(route.response(request, 200).build());
    }
    PageRequest page =
        new PageRequest(
            scope,
            FeedOperations.pageSize(operation.getScope().getPage()),
            operation.getScope().getPage().getContinuation(),
            operation.getResumeFilter(),
            PAGE_TIME,
            means.cancelled());
    List<KeyRange> touched = touched(scope);
    boolean forSdk = heirs.isEmpty() && operation.getMode() == QueryOperation.Mode.RUN_FOR_SDK;
    ReadFeed feed = operation.getScope();
    if (forSdk
        && !feed.getRangeId().isEmpty()
        && feed.getKey().getValuesCount() < route.container().getKeyPathsCount()) {
      return fetch(route.range(feed.getRangeId()), page, Rows.MERGEABLE).thenApply(this::respond);
    }
    // What may take many calls is driven from here, even on one partition, so that each is short.
    if (touched.size() == 1 && !query.needsMerge()) {
      return fetch(rangeOf(touched.get(0)), page, Rows.FINAL).thenApply(this::respond);
    }
    if (touched.size() > 1 && heirs.isEmpty() && operation.getFanOutDisabled()) {
      throw OrreryException.badRequest(
          "The query spans partitions. Give a partition key, or set"
              + " x-ms-documentdb-query-enablecrosspartition to true.");
    }
    if (touched.size() > 1 && forSdk && query.needsMerge()) {
      throw new Refusal(
          route
              .response(request, 400)
              .setSubStatus(1004)
              .setMessage("The client must run this query on each range and merge, by this plan.")
              .setBody(ByteString.copyFromUtf8(query.planJson(null))));
    }
    return query
        .runMerged(
            route.ranges().stream().map(ItemQuery::keys).toList(),
            page,
            part ->
                fetch(rangeOf(part.range()), part, Rows.PARTIAL)
                    .thenApplyAsync(fetched -> fetched, means.merger()))
        .thenApply(this::respond);
  }

  /** The keys that the request confines itself to; empty if its bounds leave none. */
  private Optional<KeyRange> scope() {
    Span span =
        heirs.isEmpty()
            ? Span.of(operation.getScope(), route)
            : Span.of(operation.getScope().toBuilder().clearRangeId().build(), route)
                .within(heirs.get(0).start(), heirs.get(heirs.size() - 1).end());
    return span.isEmpty() ? Optional.empty() : Optional.of(span.keys());
  }

  /** The part within the scope of each partition that may hold a match. */
  private List<KeyRange> touched(KeyRange scope) {
    List<KeyRange> wanted = query.keyRanges();
    List<KeyRange> touched = new ArrayList<>();
    for (Route.Range range : route.ranges()) {
      keys(range)
          .intersect(scope)
          .filter(part -> wanted.stream().anyMatch(keys -> keys.intersect(part).isPresent()))
          .ifPresent(touched::add);
    }
    return touched;
  }

  private CompletableFuture<Page> fetch(Route.Range range, PageRequest page, Rows rows) {
    if (means.cancelled().getAsBoolean()) {
      return failedFuture(OrreryException.timeout("The client has left."));
    }
    KeyRange keys = page.range().intersect(keys(range)).orElseThrow();
    PartitionQuery.Builder call =
        PartitionQuery.newBuilder()
            .setText(operation.getText())
            .setParameters(operation.getParameters())
            .setScripted(means.functions().areNamed())
            .setRows(rows)
            .setMinEpk(keys.min())
            .setMaxEpk(keys.max())
            .setMaxItems(page.maxItems())
            .setContinuation(page.continuation())
            .setResumeFilter(page.resumeFilter())
            .setMillis(Math.max(1, Math.min(means.sliceMillis(), page.time().toMillis())));
    return means
        .router()
        .send(request, entrance, route, range, PartitionCall.newBuilder().setQuery(call))
        .thenApply(this::accept);
  }

  private synchronized Page accept(Router.Served served) {
    QueryPage page = served.reply().getQueryPage();
    if (page.hasRefusal()) {
      throw new Refusal(page.getRefusal().toBuilder());
    }
    answers.put(served.response().getRangeId(), served.response());
    charge += served.response().getRequestCharge();
    sessionLost |= served.response().getSessionLost();
    return new Page(
        page.getRowsList(), page.getContinuation(), QueryReports.metrics(page.getMetrics()));
  }

  private synchronized Response respond(Page page) {
    Response.Builder response =
        answers.isEmpty() ? route.response(request, 200) : Router.Served.merge(answers.values());
    return response
        .setSessionLost(sessionLost)
        .setRequestCharge(Charges.rounded(charge))
        .addAllItems(page.rows())
        .setContinuation(page.continuation())
        .setQuery(QueryReports.message(page.metrics()).setDescending(query.ordersDescending()))
        .build();
  }

  private Route.Range rangeOf(KeyRange part) {
    return route.rangeOf(Route.bound(part.min()));
  }

  private static KeyRange keys(Route.Range range) {
    return new KeyRange(range.partition().getMinInclusive(), range.partition().getMaxExclusive());
  }
}
