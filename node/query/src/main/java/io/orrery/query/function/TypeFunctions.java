package io.orrery.query.function;

import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.value.Atom;
import io.orrery.query.value.ItemObject;
import io.orrery.query.value.JsonReader;
import io.orrery.query.value.JsonWriter;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Type;
import io.orrery.query.value.Value;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Functions that test and convert types. */
public final class TypeFunctions {
  /** The functions that test for one type. The Java SDK resumes sorts with IS_BOOLEAN. */
  public static final Map<String, Type> TESTS =
      Map.of(
          "IS_NULL",
          Type.NULL,
          "IS_BOOL",
          Type.BOOLEAN,
          "IS_BOOLEAN",
          Type.BOOLEAN,
          "IS_NUMBER",
          Type.NUMBER,
          "IS_STRING",
          Type.STRING,
          "IS_ARRAY",
          Type.ARRAY,
          "IS_OBJECT",
          Type.OBJECT);

  private TypeFunctions() {}

  static void define(Functions functions) {
    TESTS.forEach((name, type) -> test(functions, name, value -> value.type() == type));
    test(functions, "IS_DEFINED", Value::isDefined);
    test(functions, "IS_PRIMITIVE", value -> value.type().isPrimitive());
    test(functions, "IS_INTEGER", value -> value instanceof Num number && number.isInteger());
    test(
        functions,
        "IS_FINITE_NUMBER",
        value -> value instanceof Num number && Double.isFinite(number.value()));
    test(functions, "IS_DATETIME", value -> DateTimes.parse(value) != null);
    for (Type type : List.of(Type.NULL, Type.BOOLEAN, Type.NUMBER, Type.ARRAY, Type.OBJECT)) {
      functions.add(
          "STRINGTO" + type,
          "s",
          a -> {
            Value parsed = JsonReader.parse(a.text(0));
            return parsed.type() == type ? parsed : UNDEFINED;
          });
    }
    functions.add("TOSTRING", ".", a -> asText(a.get(0)));
    functions.add("IIF", "...", a -> a.get(a.flag(0) ? 1 : 2));
    functions.add(
        "DOCUMENTID",
        "o",
        a -> a.get(0) instanceof ItemObject item ? Num.of(item.number()) : UNDEFINED);
  }

  private static void test(Functions functions, String name, Predicate<Value> test) {
    functions.add(name, ".", a -> Atom.of(test.test(a.get(0))));
  }

  private static Value asText(Value value) {
    return switch (value.type()) {
      case UNDEFINED, STRING -> value;
      case NUMBER -> new Text(value.toString());
      default -> new Text(JsonWriter.text(value));
    };
  }
}
