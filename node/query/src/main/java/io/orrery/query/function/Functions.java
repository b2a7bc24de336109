package io.orrery.query.function;

import static io.orrery.model.OrreryException.badRequest;

import io.orrery.model.OrreryException;
import java.util.HashMap;
import java.util.Map;

/** The scalar functions, by their names in upper case. */
public final class Functions {
  private static final Functions ALL = new Functions();

  private final Map<String, BuiltIn> byName = new HashMap<>();

  private Functions() {
    MathFunctions.define(this);
    StringFunctions.define(this);
    ArrayFunctions.define(this);
    TypeFunctions.define(this);
    DateFunctions.define(this);
    SpatialFunctions.define(this);
    add("VECTORDISTANCE", "aa|bo", Vectors::distance);
    add("REGEXMATCH", "ss|s", Patterns::regexMatch);
    add("LIKE", "ss|s", Patterns::like);
  }

  public static BuiltIn named(String name) {
    BuiltIn function = ALL.byName.get(name);
    if (function != null) {
      return function;
    }
    throw name.startsWith("FULLTEXT") || name.equals("RRF")
        ? OrreryException.unsupported("full-text and hybrid search")
        : badRequest("'" + name + "' is not a built-in function.");
  }

  void add(String name, String signature, BuiltIn.Body body) {
    byName.put(name, new BuiltIn(name, signature, body));
  }
}
