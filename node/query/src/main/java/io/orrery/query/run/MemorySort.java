package io.orrery.query.run;

import com.google.protobuf.ByteString;
import io.orrery.query.eval.Frame;
import io.orrery.query.plan.Ordering;
import io.orrery.query.plan.QueryPlan;
import io.orrery.query.value.Value;
import java.util.Comparator;
import java.util.Iterator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sorts without an index. Each pass over the items keeps only the next few that match. */
record MemorySort(QueryPlan plan, Meter meter, Ordering ordering, int wanted) {
  Candidates of(Supplier<Candidates> unsorted, @Nullable Position from) {
    return new Candidates() {
      private Smallest<Position, Candidate> batch = pass(unsorted, from);
      private Iterator<Candidate> ready = batch.entries().values().iterator();
      private boolean firstPass = true;

      @Override
      public boolean presorted() {
        return firstPass;
      }

      @Override
      public @Nullable Candidate next() {
        if (!ready.hasNext() && batch.cutoff() != null) {
          firstPass = false;
          batch = pass(unsorted, batch.cutoff());
          ready = batch.entries().values().iterator();
        }
        return ready.hasNext() ? ready.next() : null;
      }
    };
  }

  private Smallest<Position, Candidate> pass(
      Supplier<Candidates> unsorted, @Nullable Position from) {
    Comparator<Position> order = Position.order(ordering);
    Smallest<Position, Candidate> kept =
        new Smallest<>(order, (position, held) -> held.item().get().weight(), wanted);
    Frame frame = plan.newFrame(meter::checkCancelled);
    try (Candidates all = unsorted.get()) {
      for (Candidate next = all.next(); next != null; next = all.next()) {
        Value item = next.item().get();
        if (plan.block().eachTuple(frame.at(item), () -> false)) {
          continue;
        }
        ByteString place = next.place().get();
        Candidate held =
            new Candidate(next.number(), () -> place, () -> item, ordering.keysOf(item));
        Position position = held.position();
        if (kept.admits(position)
            && (from == null || order.compare(position, from.atRow(0)) >= 0)) {
          kept.put(position, held);
          kept.trim();
        }
      }
    }
    return kept;
  }
}
