package io.orrery.query.plan;

import static io.orrery.query.value.Atom.TRUE;
import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.index.Term;
import io.orrery.query.value.Atom;
import io.orrery.query.value.JsonArray;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import io.orrery.query.value.Values;

/** Between values and what an index holds of them. */
public final class Terms {
  private Terms() {}

  public static Term of(Value value) {
    return switch (value.type()) {
      case UNDEFINED -> Term.UNDEFINED;
      case NULL -> Term.NULL;
      case BOOLEAN -> Term.of(value == TRUE);
      case NUMBER -> Term.of(((Num) value).value());
      case STRING -> Term.of(((Text) value).value());
      case ARRAY -> Term.ARRAY;
      case OBJECT -> Term.OBJECT;
    };
  }

  /** Whether it is a string that was too long to keep whole. */
  public static boolean isCut(Term term) {
    return term.type() == Term.Type.STRING && !term.exact();
  }

  /** What ORDER BY compares, for a term that is not cut. */
  public static Value sortKey(Term term) {
    return switch (term.type()) {
      case UNDEFINED -> UNDEFINED;
      case NULL -> Atom.NULL;
      case BOOLEAN -> Atom.of(term.asBoolean());
      case NUMBER -> Num.of(term.asNumber());
      case STRING -> new Text(term.asString());
      case ARRAY -> JsonArray.EMPTY;
      case OBJECT -> Values.EMPTY_OBJECT;
    };
  }

  static Term least(Term.Type type) {
    return switch (type) {
      case UNDEFINED -> Term.UNDEFINED;
      case NULL -> Term.NULL;
      case BOOLEAN -> Term.of(false);
      case NUMBER -> Term.of(Double.NEGATIVE_INFINITY);
      case STRING -> Term.of("");
      case ARRAY -> Term.ARRAY;
      case OBJECT -> Term.OBJECT;
    };
  }

  /** No term of the type is greater. */
  static Term ceiling(Term.Type type) {
    return switch (type) {
      case BOOLEAN -> Term.of(true);
      case NUMBER -> Term.of(Double.POSITIVE_INFINITY);
      case STRING -> Term.ARRAY;
      default -> least(type);
    };
  }
}
