package io.orrery.query.run;

import static io.orrery.query.value.Atom.TRUE;
import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.model.ResourceIds;
import io.orrery.query.plan.Ordering;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.JsonObject;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import io.orrery.query.value.Values;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a row stands in a sorted result, whichever partition it comes from.
 *
 * @param number the item's, which is unique only in its partition
 * @param tie a hash of the item's place, which settles the rest
 * @param row which of the item's rows it is
 */
record Position(List<Value> keys, long number, long tie, long row) {
  static Comparator<Position> order(Ordering ordering) {
    Comparator<Position> byNumber = Comparator.comparingLong(Position::number);
    return Comparator.comparing(Position::keys, ordering::compare)
        .thenComparing(ordering.descends() ? byNumber.reversed() : byNumber)
        .thenComparingLong(Position::tie)
        .thenComparingLong(Position::row);
  }

  static @Nullable Position fromJson(Value json, Ordering ordering) {
    if (!json.isDefined()) {
      return null;
    }
    return checked(
        new Position(
            Values.unbox(json.at(0)),
            Tokens.count(json.at(1)),
            Tokens.count(json.at(2)),
            Tokens.count(json.at(3))),
        ordering);
  }

  /** Reads the .NET SDK's {@code {value, rid, exclude}}. */
  static Position fromResumeFilter(Value filter, Ordering ordering) {
    List<Value> keys = filter.get("value").elements().stream().map(Position::resumeValue).toList();
    boolean exclude = filter.get("exclude") == TRUE;
    long number =
        filter.get("rid") instanceof Text rid
            ? ResourceIds.itemNumber(rid.value())
            : exclude == ordering.descends() ? 0 : Long.MAX_VALUE;
    return checked(new Position(keys, number, exclude ? Long.MAX_VALUE : 0, 0), ordering);
  }

  Value toJson() {
    return JsonArray.of(Values.box(keys), Num.of(number), Num.of(tie), Num.of(row));
  }

  Position atRow(long other) {
    return new Position(keys, number, tie, other);
  }

  private static Value resumeValue(Value value) {
    if (value instanceof JsonObject) {
      return value.get("type").equals(new Text("array")) ? JsonArray.EMPTY : Values.EMPTY_OBJECT;
    }
    return value instanceof JsonArray ? UNDEFINED : value;
  }

  private static Position checked(Position position, Ordering ordering) {
    if (position.keys.size() != ordering.keys().size()) {
      throw Tokens.invalid();
    }
    return position;
  }
}
