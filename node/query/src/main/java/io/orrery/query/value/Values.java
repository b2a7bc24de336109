package io.orrery.query.value;

import static io.orrery.query.value.Atom.TRUE;

import com.google.common.collect.Lists;
import com.google.common.hash.PrimitiveSink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The order of values, and ways to keep them. */
public final class Values {
  public static final Value EMPTY_OBJECT = JsonObject.of(List.of(), List.of());

  private Values() {}

  /** A total order, by type first, that agrees with equality. */
  public static int compare(Value left, Value right) {
    int byType = left.type().compareTo(right.type());
    if (byType != 0) {
      return byType;
    }
    return switch (left.type()) {
      case UNDEFINED, NULL, BOOLEAN -> ((Atom) left).compareTo((Atom) right);
      case NUMBER -> Double.compare(((Num) left).value(), ((Num) right).value());
      case STRING -> ((Text) left).value().compareTo(((Text) right).value());
      case ARRAY -> compareLists(left.elements(), right.elements());
      case OBJECT -> compareLists(sortedMembers(left), sortedMembers(right));
    };
  }

  /** ORDER BY does not look into arrays and objects. */
  public static Value sortKey(Value value) {
    return switch (value.type()) {
      case ARRAY -> JsonArray.EMPTY;
      case OBJECT -> EMPTY_OBJECT;
      default -> value;
    };
  }

  /** A copy that does not refer to the item that the value came from. */
  public static Value detach(Value value) {
    boolean nested = value instanceof JsonArray || value instanceof JsonObject;
    return nested ? CompactJson.read(JsonWriter.bytes(value)) : value;
  }

  /** Puts each value in an array of its own, which lets JSON carry undefined as an empty one. */
  public static Value box(List<Value> values) {
    return JsonArray.of(Lists.transform(values, JsonArray::of));
  }

  public static List<Value> unbox(Value boxes) {
    return boxes.elements().stream().map(box -> box.at(0)).toList();
  }

  /** Feeds a value to a hash function, such that equal values hash alike. */
  public static void digest(Value value, PrimitiveSink sink) {
    sink.putUnencodedChars(value.type().name());
    if (value instanceof Num number) {
      sink.putDouble(number.value());
    } else if (value instanceof Text text) {
      sink.putInt(text.value().length()).putUnencodedChars(text.value());
    } else {
      List<Value> parts = value instanceof JsonObject ? sortedMembers(value) : value.elements();
      sink.putBoolean(value == TRUE).putInt(parts.size());
      parts.forEach(part -> digest(part, sink));
    }
  }

  private static int compareLists(List<Value> left, List<Value> right) {
    for (int i = 0; i < Math.min(left.size(), right.size()); i++) {
      int order = compare(left.get(i), right.get(i));
      if (order != 0) {
        return order;
      }
    }
    return left.size() - right.size();
  }

  private static List<Value> sortedMembers(Value object) {
    List<Value> namesAndValues = new ArrayList<>();
    for (Map.Entry<String, Value> member : new TreeMap<>(object.members()).entrySet()) {
      namesAndValues.add(new Text(member.getKey()));
      namesAndValues.add(member.getValue());
    }
    return namesAndValues;
  }
}
