package io.orrery.query.run;

import static io.orrery.query.value.Atom.UNDEFINED;

import com.google.protobuf.ByteString;
import io.orrery.model.Limits;
import io.orrery.query.Page;
import io.orrery.query.PageRequest;
import io.orrery.query.QueryLimits;
import io.orrery.query.eval.Block;
import io.orrery.query.eval.Frame;
import io.orrery.query.plan.QueryPlan;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.JsonWriter;
import io.orrery.query.value.Num;
import io.orrery.query.value.Value;
import io.orrery.query.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One page's work on one partition. It always reads at least one item, and its continuation names
 * the first row that it did not return.
 */
public final class PartialRun {
  /** In a sorted result, each row is its position, this byte, and its JSON. */
  static final byte SEPARATOR = '\n';

  static final int MOST_ROWS = 100_000;
  private static final String PARTS = "parts";

  private final QueryPlan plan;
  private final Block block;
  private final ItemSource source;
  private final PageRequest request;
  private final Meter meter;
  private final Frame frame;
  private final int wanted;
  private final List<ByteString> rows = new ArrayList<>();
  private long bytes;
  private long tuple;

  PartialRun(QueryPlan plan, ItemSource source, PageRequest request, Meter meter) {
    this.plan = plan;
    this.block = plan.block();
    this.source = source;
    this.request = request;
    this.meter = meter;
    frame = plan.newFrame(meter::checkCancelled);
    wanted = pageSize(request);
  }

  public static PartialRun of(QueryPlan plan, StoredItems items, PageRequest request, Meter meter) {
    return new PartialRun(plan, new IndexedSource(plan, items, meter), request, meter);
  }

  static int pageSize(PageRequest request) {
    return request.maxItems() <= 0 ? MOST_ROWS : Math.min(MOST_ROWS, request.maxItems());
  }

  /** Rows, or else one row that is a table of groups. */
  public Page page() {
    Value resume = Tokens.ofInner(request.continuation());
    Value next;
    if (plan.isGrouped()) {
      GroupTable table = new GroupTable(plan, Values.unbox(resume.at(0)), wanted);
      next = fill(table, resume.at(1), table::trim, () -> false);
      rows.add(JsonWriter.bytes(table.toJson()));
    } else {
      next = plan.ordering().isEmpty() ? unorderedRows(resume) : orderedRows(resume);
    }
    return new Page(rows, Tokens.inner(next), meter.metrics());
  }

  /** The finished rows of the groups in the next stretch of items, for an SDK to combine. */
  public Page groupsSoFar() {
    GroupTable table = new GroupTable(plan, List.of(), Integer.MAX_VALUE);
    // SDKs read all groups before they return any, so only distinct rows are held to a page.
    int most = block.isGrouped() ? MOST_ROWS : wanted;
    Value next =
        fill(
            table,
            Tokens.decode(PARTS, request.continuation()),
            () -> QueryLimits.checkValueSize(table.weight()),
            () -> table.size() >= most || table.weight() > Limits.MAX_PAGE_BYTES / 2);
    List<ByteString> finished = table.rows(frame);
    return new Page(
        finished,
        next.isDefined() ? Tokens.encode(PARTS, next) : "",
        meter.metrics().withOutput(finished));
  }

  /** Returns the cursor of the first item that it did not read, or undefined. */
  private Value fill(GroupTable table, Value cursor, Runnable afterTuple, BooleanSupplier full) {
    long known = plan.countsItems() && !cursor.isDefined() ? source.knownCount() : -1;
    if (known >= 0) {
      table.addCount(known);
      return UNDEFINED;
    }
    try (Candidates candidates = source.unordered(cursor, MOST_ROWS)) {
      boolean counting = plan.countsItems() && candidates.exact();
      boolean first = true;
      for (Candidate next = candidates.next(); next != null; next = candidates.next()) {
        if (!first && (full.getAsBoolean() || meter.outOfTime())) {
          return candidates.cursor(next);
        }
        first = false;
        if (counting) {
          table.addCount(1);
          continue;
        }
        Value item = next.item().get();
        block.eachTuple(
            frame.at(item),
            () -> {
              table.add(frame, item);
              afterTuple.run();
              return true;
            });
      }
      return UNDEFINED;
    }
  }

  private Value unorderedRows(Value resume) {
    try (Candidates candidates = source.unordered(resume.at(0), wanted + 1)) {
      Candidate stop =
          emit(
              candidates,
              first ->
                  resume.isDefined() && first.number() == Tokens.count(resume.at(1))
                      ? Tokens.count(resume.at(2))
                      : 0);
      return stop == null
          ? UNDEFINED
          : JsonArray.of(candidates.cursor(stop), Num.of(stop.number()), Num.of(tuple));
    }
  }

  private Value orderedRows(Value resume) {
    Position from = Position.fromJson(resume, plan.ordering());
    try (Candidates candidates = source.ordered(plan.ordering(), from, wanted + 1)) {
      Candidate stop =
          emit(
              candidates,
              first -> from != null && first.position().equals(from.atRow(0)) ? from.row() : 0);
      return stop == null ? UNDEFINED : stop.position().atRow(tuple).toJson();
    }
  }

  /** Returns the candidate at which the page ended, leaving in {@link #tuple} how far it got. */
  private @Nullable Candidate emit(Candidates candidates, ToLongFunction<Candidate> alreadySent) {
    boolean first = true;
    for (Candidate next = candidates.next(); next != null; next = candidates.next()) {
      Candidate current = next;
      long skipped = first ? alreadySent.applyAsLong(current) : 0;
      tuple = 0;
      if (!first && (rows.size() == wanted || (meter.outOfTime() && !candidates.presorted()))) {
        return current;
      }
      first = false;
      boolean finished =
          block.eachTuple(
              frame.at(current.item().get()),
              () -> {
                boolean taken = tuple < skipped || offer(current, block.row(frame));
                tuple += taken ? 1 : 0;
                return taken;
              });
      if (!finished) {
        return current;
      }
    }
    return null;
  }

  /** Returns false if the page has no room for the row. */
  private boolean offer(Candidate item, Value row) {
    if (!row.isDefined()) {
      return true;
    }
    ByteString json = JsonWriter.bytes(row);
    if (!plan.ordering().isEmpty()) {
      json =
          JsonWriter.bytes(item.position().atRow(tuple).toJson())
              .concat(ByteString.copyFrom(new byte[] {SEPARATOR}))
              .concat(json);
    }
    if (rows.size() == wanted || (!rows.isEmpty() && bytes + json.size() > Limits.MAX_PAGE_BYTES)) {
      return false;
    }
    bytes += json.size();
    return rows.add(json);
  }
}
