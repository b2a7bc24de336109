package io.orrery.query.run;

import static io.orrery.query.value.Atom.UNDEFINED;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.orrery.query.KeyRange;
import io.orrery.query.Page;
import io.orrery.query.plan.Ordering;
import io.orrery.query.value.CompactJson;
import io.orrery.query.value.JsonReader;
import io.orrery.query.value.Value;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Merges sorted partitions. Its whole state is the position of the next row. */
final class OrderedMerge extends Merge {
  private record Row(Position position, ByteString json) {}

  private static final class Input {
    final KeyRange range;
    final Deque<Row> ready = new ArrayDeque<>();

    /** Nothing that it has yet to send comes before this. Null once it has sent everything. */
    @Nullable Position bound;

    Input(KeyRange range) {
      this.range = range;
    }

    Position head() {
      return ready.isEmpty() ? requireNonNull(bound) : ready.element().position();
    }
  }

  private final Ordering ordering;
  private final Value start;
  private final PriorityQueue<Input> inputs;
  private final int batch;
  private List<Input> empty;
  private boolean started;

  OrderedMerge(Ordering ordering, Fanout fanout, Value state, int wanted) {
    super(fanout, wanted);
    this.ordering = ordering;
    String resumeFilter = fanout.request.resumeFilter();
    start =
        state.isDefined() || resumeFilter.isEmpty()
            ? state
            : Position.fromResumeFilter(JsonReader.parse(resumeFilter), ordering).toJson();
    inputs = new PriorityQueue<>(Comparator.comparing(Input::head, Position.order(ordering)));
    empty =
        fanout.segments(UNDEFINED).stream()
            .map(Fanout.Segment::range)
            .filter(fanout::canMatch)
            .map(Input::new)
            .toList();
    // Each partition gives a little more than its share, unless asking again would mean another
    // sort.
    batch =
        ordering.asParts(false).isEmpty()
            ? wanted
            : Math.min(wanted, 1 + 5 * wanted / (4 * Math.max(1, empty.size())));
  }

  @Override
  CompletableFuture<Boolean> step() {
    int count = Math.min(batch, wanted - rows.size());
    return Futures.all(
            empty.stream()
                .map(
                    input ->
                        fanout.fetch(
                            input.range, started ? input.head().toJson() : start, count, true))
                .toList())
        .thenApply(
            pages -> {
              started = true;
              for (int i = 0; i < pages.size(); i++) {
                refill(empty.get(i), pages.get(i));
              }
              while (!inputs.isEmpty() && !inputs.element().ready.isEmpty()) {
                if (!take(List.of(inputs.element().ready.element().json()))) {
                  return false;
                }
                Input first = inputs.remove();
                first.ready.remove();
                requeue(first);
              }
              if (inputs.isEmpty() || rows.size() == wanted || fanout.meter.outOfTime()) {
                return false;
              }
              empty = List.of(inputs.remove());
              return true;
            });
  }

  @Override
  Value state() {
    return inputs.isEmpty() ? UNDEFINED : inputs.element().head().toJson();
  }

  private void refill(Input input, Page page) {
    for (ByteString row : page.rows()) {
      int split = 0;
      while (row.byteAt(split) != PartialRun.SEPARATOR) {
        split++;
      }
      Position position =
          requireNonNull(Position.fromJson(CompactJson.read(row.substring(0, split)), ordering));
      input.ready.add(new Row(position, row.substring(split + 1)));
    }
    input.bound = Position.fromJson(Tokens.ofInner(page.continuation()), ordering);
    requeue(input);
  }

  private void requeue(Input input) {
    if (!input.ready.isEmpty() || input.bound != null) {
      inputs.add(input);
    }
  }
}
