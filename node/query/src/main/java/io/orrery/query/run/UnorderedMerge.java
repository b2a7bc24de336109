package io.orrery.query.run;

import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.Page;
import io.orrery.query.run.Fanout.Segment;
import io.orrery.query.value.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * Reads partitions one after another, so that the order does not depend on the size of pages. While
 * partitions end without filling the page, it asks several at once.
 */
final class UnorderedMerge extends Merge {
  private static final int MOST_AT_ONCE = 16;

  private final Deque<Segment> pending;
  private int width = 1;

  UnorderedMerge(Fanout fanout, Value state, int wanted) {
    super(fanout, wanted);
    pending = new ArrayDeque<>(fanout.segments(state));
    dropPruned();
  }

  @Override
  CompletableFuture<Boolean> step() {
    int room = wanted - rows.size();
    return Futures.all(
            pending.stream()
                .limit(width)
                .map(next -> fanout.fetch(next.range(), next.cursor(), room, true))
                .toList())
        .thenApply(
            pages -> {
              int before = rows.size();
              for (int i = 0; i < pages.size(); i++) {
                Page page = pages.get(i);
                if (!take(page.rows())) {
                  // A later partition may be asked again for fewer rows; the first was too many
                  // bytes.
                  width = 1;
                  return i > 0 && hasRoomAndTime();
                }
                Segment read = pending.remove();
                if (!page.continuation().isEmpty()) {
                  pending.push(read.after(page));
                  return false;
                }
              }
              dropPruned();
              width =
                  Math.min(
                      MOST_AT_ONCE,
                      Math.max(1, (wanted - rows.size()) / Math.max(1, rows.size() - before)));
              return !pending.isEmpty() && hasRoomAndTime();
            });
  }

  @Override
  Value state() {
    return pending.stream().anyMatch(segment -> fanout.canMatch(segment.range()))
        ? Fanout.toJson(pending)
        : UNDEFINED;
  }

  private boolean hasRoomAndTime() {
    return rows.size() < wanted && !fanout.meter.outOfTime();
  }

  private void dropPruned() {
    while (!pending.isEmpty() && !fanout.canMatch(pending.element().range())) {
      pending.remove();
    }
  }
}
