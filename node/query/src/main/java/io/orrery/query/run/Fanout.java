package io.orrery.query.run;

import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.KeyRange;
import io.orrery.query.Page;
import io.orrery.query.PageRequest;
import io.orrery.query.QueryMetrics;
import io.orrery.query.plan.QueryPlan;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The partitions that one page draws on, and what asking them has cost. */
public final class Fanout {
  /** Keys within one partition that are still to be read. The cursor is undefined at first. */
  record Segment(KeyRange range, Value cursor) {
    Segment after(Page page) {
      return new Segment(range, Tokens.ofInner(page.continuation()));
    }
  }

  private static final Page NOTHING = new Page(List.of(), "", QueryMetrics.NONE);

  final PageRequest request;
  final Meter meter;
  private final List<KeyRange> partitions;
  private final List<KeyRange> keyRanges;
  private final Function<PageRequest, CompletableFuture<Page>> fetch;
  private QueryMetrics spent = QueryMetrics.NONE;

  /** Only the keys in {@code keyRanges} can match the query. */
  public Fanout(
      List<KeyRange> partitions,
      List<KeyRange> keyRanges,
      PageRequest request,
      Function<PageRequest, CompletableFuture<Page>> fetch) {
    this.partitions = partitions;
    this.keyRanges = keyRanges;
    this.request = request;
    this.fetch = fetch;
    meter = new Meter(request);
  }

  /** Treats items in memory as the only partition. */
  public static Fanout overList(QueryPlan plan, List<Value> items, PageRequest request) {
    List<KeyRange> all = List.of(request.range());
    return new Fanout(
        all,
        all,
        request,
        part -> {
          Meter meter = new Meter(part);
          return CompletableFuture.completedFuture(
              new PartialRun(plan, new ListSource(plan, items, meter), part, meter).page());
        });
  }

  /** The same partitions, for another request. */
  Fanout with(PageRequest other) {
    return new Fanout(partitions, keyRanges, other, fetch);
  }

  /** Divides what {@link #toJson} gave, or else the whole request, among today's partitions. */
  List<Segment> segments(Value json) {
    List<Segment> segments = new ArrayList<>();
    String previous = "";
    for (Value saved :
        json.isDefined()
            ? json.elements()
            : List.of(toJson(new Segment(KeyRange.ALL, UNDEFINED)))) {
      KeyRange range = new KeyRange(Tokens.text(saved.at(0)), Tokens.text(saved.at(1)));
      if (range.min().compareTo(previous) < 0 || range.max().compareTo(range.min()) <= 0) {
        throw Tokens.invalid();
      }
      previous = range.max();
      range
          .intersect(request.range().intersect(partitions))
          .forEach(part -> segments.add(new Segment(part, saved.at(2))));
    }
    return segments;
  }

  /** Neighbours at the same cursor become one, which keeps tokens short. */
  static Value toJson(Collection<Segment> segments) {
    Deque<Segment> joined = new ArrayDeque<>();
    for (Segment next : segments) {
      Segment last = joined.peekLast();
      boolean joins =
          last != null
              && last.range().max().equals(next.range().min())
              && last.cursor().equals(next.cursor());
      joined.add(
          joins
              ? new Segment(
                  new KeyRange(joined.removeLast().range().min(), next.range().max()),
                  next.cursor())
              : next);
    }
    return JsonArray.of(joined.stream().map(Fanout::toJson).toList());
  }

  boolean canMatch(KeyRange range) {
    return keyRanges.stream().anyMatch(keys -> keys.intersect(range).isPresent());
  }

  CompletableFuture<Page> fetch(KeyRange range, Value resume, int wanted, boolean hurried) {
    meter.checkCancelled();
    if (!canMatch(range)) {
      return CompletableFuture.completedFuture(NOTHING);
    }
    Duration time = hurried ? Duration.ofNanos(Math.max(0, meter.nanosLeft())) : request.time();
    return fetch
        .apply(new PageRequest(range, wanted, Tokens.inner(resume), "", time, request.cancelled()))
        .thenApply(
            page -> {
              spend(page.metrics());
              return page;
            });
  }

  synchronized void spend(QueryMetrics metrics) {
    spent = spent.plus(metrics);
  }

  synchronized QueryMetrics spent() {
    return spent;
  }

  private static Value toJson(Segment segment) {
    return JsonArray.of(
        new Text(segment.range().min()), new Text(segment.range().max()), segment.cursor());
  }
}
