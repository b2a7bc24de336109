package io.orrery.query.function;

import static io.orrery.query.value.Atom.FALSE;
import static io.orrery.query.value.Atom.TRUE;
import static io.orrery.query.value.Atom.UNDEFINED;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.orrery.query.value.Atom;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.JsonObject;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Functions of arrays, and of arrays taken as sets. */
final class ArrayFunctions {
  private ArrayFunctions() {}

  static void define(Functions functions) {
    functions.add("ARRAY_LENGTH", "a", a -> Num.of(a.elements(0).size()));
    functions.add(
        "ARRAY_CONCAT",
        "aa*",
        a -> JsonArray.of(Iterables.concat(Lists.transform(a.from(0), Value::elements))));
    functions.add("ARRAY_SLICE", "an|n", ArrayFunctions::slice);
    functions.add("ARRAY_CONTAINS", "a.|b", ArrayFunctions::contains);
    // The .NET SDK's LINQ provider writes this name.
    functions.add("_TRY_ARRAY_CONTAINS", "a.|b", ArrayFunctions::contains);
    functions.add("ARRAY_CONTAINS_ANY", "a.*", a -> containsEach(a, TRUE));
    functions.add("ARRAY_CONTAINS_ALL", "a.*", a -> containsEach(a, FALSE));
    for (Aggregate aggregate :
        List.of(Aggregate.AVG, Aggregate.MAX, Aggregate.MIN, Aggregate.SUM)) {
      functions.add(
          "ARRAY_" + aggregate,
          "a",
          a -> {
            Accumulator accumulator = new Accumulator(aggregate);
            a.elements(0).forEach(accumulator::add);
            return accumulator.result();
          });
    }
    functions.add("ARRAY_MEDIAN", "a", a -> median(a.elements(0)));
    functions.add("SETUNION", "aa", a -> JsonArray.of(Sets.union(set(a, 0), set(a, 1))));
    functions.add("SETINTERSECT", "aa", a -> JsonArray.of(Sets.intersection(set(a, 1), set(a, 0))));
    functions.add("SETDIFFERENCE", "aa", a -> JsonArray.of(Sets.difference(set(a, 0), set(a, 1))));
    functions.add("SETEQUAL", "aa", a -> Atom.of(set(a, 0).equals(set(a, 1))));
    functions.add(
        "CHOOSE",
        "i.*",
        a -> a.whole(0) >= 1 && a.whole(0) < a.size() ? a.get((int) a.whole(0)) : UNDEFINED);
    functions.add("OBJECTTOARRAY", "o|ss", ArrayFunctions::objectToArray);
  }

  private static Set<Value> set(Arguments a, int index) {
    return new LinkedHashSet<>(a.elements(index));
  }

  private static Value slice(Arguments a) {
    List<Value> all = a.elements(0);
    int from =
        StringFunctions.clamp(a.whole(1) < 0 ? all.size() + a.whole(1) : a.whole(1), all.size());
    return JsonArray.of(
        all.subList(
            from, from + StringFunctions.clamp(a.whole(2, Long.MAX_VALUE), all.size() - from)));
  }

  private static Value contains(Arguments a) {
    Value wanted = a.get(1);
    if (!a.flag(2) || !(wanted instanceof JsonObject)) {
      return has(a.elements(0), wanted);
    }
    return Atom.of(a.elements(0).stream().anyMatch(element -> includes(element, wanted)));
  }

  private static boolean includes(Value whole, Value part) {
    boolean objects = whole instanceof JsonObject && part instanceof JsonObject;
    return objects
        ? part.members().entrySet().stream()
            .allMatch(member -> includes(whole.get(member.getKey()), member.getValue()))
        : whole.equals(part);
  }

  private static Value containsEach(Arguments a, Atom decisive) {
    return Operators.junction(decisive, a.from(1), wanted -> has(a.elements(0), wanted));
  }

  private static Value has(List<Value> elements, Value wanted) {
    return wanted.isDefined() ? Atom.of(elements.contains(wanted)) : UNDEFINED;
  }

  private static Value median(List<Value> elements) {
    if (elements.isEmpty() || !elements.stream().allMatch(Num.class::isInstance)) {
      return UNDEFINED;
    }
    double[] sorted = elements.stream().mapToDouble(n -> ((Num) n).value()).sorted().toArray();
    return Num.of((sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2);
  }

  private static Value objectToArray(Arguments a) {
    List<String> names = List.of(a.text(1, "k"), a.text(2, "v"));
    List<Value> pairs = new ArrayList<>();
    a.get(0)
        .members()
        .forEach((name, value) -> pairs.add(JsonObject.of(names, List.of(new Text(name), value))));
    return JsonArray.of(pairs);
  }
}
