package io.orrery.query.function;

import static io.orrery.query.value.Atom.FALSE;
import static io.orrery.query.value.Atom.TRUE;
import static io.orrery.query.value.Atom.UNDEFINED;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.orrery.query.QueryLimits;
import io.orrery.query.value.Atom;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.BiPredicate;

/** Functions of strings. Positions and lengths count UTF-16 code units. */
final class StringFunctions {
  private static final int MAX_REPLICATED_CHARS = 10_000;

  private StringFunctions() {}

  static void define(Functions functions) {
    functions.add("CONCAT", "ss*", a -> join(a.from(0), ""));
    functions.add("STRINGJOIN", "as", a -> join(a.elements(0), a.text(1)));
    functions.add("STRINGSPLIT", "ss", StringFunctions::split);
    functions.add("LENGTH", "s", a -> Num.of(a.text(0).length()));
    functions.add("LOWER", "s", a -> new Text(a.text(0).toLowerCase(Locale.ROOT)));
    functions.add("UPPER", "s", a -> new Text(a.text(0).toUpperCase(Locale.ROOT)));
    functions.add("REVERSE", "s", a -> new Text(new StringBuilder(a.text(0)).reverse().toString()));
    functions.add("LEFT", "sn", a -> slice(a.text(0), 0, a.whole(1)));
    functions.add(
        "RIGHT",
        "sn",
        a ->
            slice(
                a.text(0), a.text(0).length() - clamp(a.whole(1), a.text(0).length()), a.whole(1)));
    functions.add(
        "SUBSTRING", "sn|n", a -> slice(a.text(0), a.whole(1), a.whole(2, Long.MAX_VALUE)));
    functions.add(
        "INDEX_OF",
        "ss|n",
        a -> Num.of(a.text(0).indexOf(a.text(1), clamp(a.whole(2, 0), a.text(0).length()))));
    functions.add("LASTINDEXOF", "ss|n", StringFunctions::lastIndexOf);
    functions.add("REPLACE", "sss", StringFunctions::replace);
    functions.add("REPLICATE", "sn", StringFunctions::replicate);
    functions.add("TRIM", "s|s", a -> new Text(trimmed(a).trimFrom(a.text(0))));
    functions.add("LTRIM", "s|s", a -> new Text(trimmed(a).trimLeadingFrom(a.text(0))));
    functions.add("RTRIM", "s|s", a -> new Text(trimmed(a).trimTrailingFrom(a.text(0))));

    comparison(functions, "CONTAINS", String::contains);
    comparison(functions, "STARTSWITH", String::startsWith);
    comparison(functions, "ENDSWITH", String::endsWith);
    comparison(functions, "STRINGEQUALS", String::equals);
    functions.add("CONTAINS_ALL_CI", "s.*", a -> containsEach(a, true, FALSE));
    functions.add("CONTAINS_ALL_CS", "s.*", a -> containsEach(a, false, FALSE));
    functions.add("CONTAINS_ANY_CI", "s.*", a -> containsEach(a, true, TRUE));
    functions.add("CONTAINS_ANY_CS", "s.*", a -> containsEach(a, false, TRUE));
  }

  static int clamp(long value, int most) {
    return (int) Math.max(0, Math.min(most, value));
  }

  private static void comparison(
      Functions functions, String name, BiPredicate<String, String> test) {
    functions.add(
        name,
        "ss|b",
        a -> Atom.of(test.test(fold(a.text(0), a.flag(2)), fold(a.text(1), a.flag(2)))));
  }

  private static String fold(String text, boolean ignoreCase) {
    return ignoreCase ? text.toUpperCase(Locale.ROOT) : text;
  }

  private static Value containsEach(Arguments a, boolean ignoreCase, Atom decisive) {
    String text = fold(a.text(0), ignoreCase);
    return Operators.junction(
        decisive,
        a.from(1),
        wanted ->
            wanted instanceof Text part
                ? Atom.of(text.contains(fold(part.value(), ignoreCase)))
                : UNDEFINED);
  }

  private static Value join(List<Value> parts, String separator) {
    StringJoiner joined = new StringJoiner(separator);
    for (Value part : parts) {
      if (!(part instanceof Text text)) {
        return UNDEFINED;
      }
      QueryLimits.checkValueSize(joined.add(text.value()).length());
    }
    return new Text(joined.toString());
  }

  private static Value split(Arguments a) {
    return a.text(1).isEmpty()
        ? JsonArray.of(a.get(0))
        : JsonArray.of(Iterables.transform(Splitter.on(a.text(1)).split(a.text(0)), Text::new));
  }

  private static Value slice(String text, long start, long length) {
    int from = clamp(start, text.length());
    return new Text(text.substring(from, from + clamp(length, text.length() - from)));
  }

  /** The whole match must lie at or before the position. */
  private static Value lastIndexOf(Arguments a) {
    int last = clamp(a.whole(2, Long.MAX_VALUE), a.text(0).length());
    return Num.of(a.text(0).lastIndexOf(a.text(1), last + 1 - a.text(1).length()));
  }

  private static Value replace(Arguments a) {
    return a.text(1).isEmpty() ? a.get(0) : join(split(a).elements(), a.text(2));
  }

  private static Value replicate(Arguments a) {
    double times = a.number(1);
    boolean allowed =
        times >= 0
            && Double.isFinite(times)
            && (double) a.whole(1) * a.text(0).length() <= MAX_REPLICATED_CHARS;
    return allowed
        ? new Text(a.text(0).repeat(clamp(a.whole(1), MAX_REPLICATED_CHARS)))
        : UNDEFINED;
  }

  private static CharMatcher trimmed(Arguments a) {
    return a.size() > 1 ? CharMatcher.anyOf(a.text(1)) : CharMatcher.whitespace();
  }
}
