package io.orrery.query.run;

import static io.orrery.query.value.Atom.UNDEFINED;

import com.google.protobuf.ByteString;
import io.orrery.query.plan.Ordering;
import io.orrery.query.plan.QueryPlan;
import io.orrery.query.value.Num;
import io.orrery.query.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Items that are in memory. */
record ListSource(QueryPlan plan, List<Value> items, Meter meter) implements ItemSource {
  @Override
  public Candidates unordered(Value cursor, int wanted) {
    return new Candidates() {
      private long index = cursor.isDefined() ? Tokens.count(cursor) : 0;

      @Override
      public @Nullable Candidate next() {
        if (index >= items.size()) {
          return null;
        }
        meter.countEntry();
        Value item = items.get((int) index);
        return new Candidate(index++, () -> ByteString.EMPTY, () -> item, List.of());
      }

      @Override
      public Value cursor(Candidate last) {
        return Num.of(last.number());
      }
    };
  }

  @Override
  public Candidates ordered(Ordering ordering, @Nullable Position from, int wanted) {
    return new MemorySort(plan, meter, ordering, wanted)
        .of(() -> unordered(UNDEFINED, wanted), from);
  }
}
