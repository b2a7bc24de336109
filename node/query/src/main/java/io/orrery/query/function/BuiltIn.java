package io.orrery.query.function;

import static io.orrery.model.OrreryException.badRequest;
import static io.orrery.query.value.Atom.FALSE;
import static io.orrery.query.value.Atom.TRUE;
import static io.orrery.query.value.Atom.UNDEFINED;

import io.orrery.query.value.JsonArray;
import io.orrery.query.value.JsonObject;
import io.orrery.query.value.Num;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;

/** A scalar function. An argument of the wrong type makes its result undefined. */
public final class BuiltIn {
  interface Body {
    Value apply(Arguments arguments);
  }

  private final String name;
  private final String types;
  private final int least;
  private final int most;
  private final Body body;

  /**
   * The signature has a letter for each argument: (n)umber, (i)nteger, (s)tring, (b)oolean,
   * (a)rray, (o)bject, or a dot for anything. Those after a bar are optional, and a star repeats
   * the last.
   */
  BuiltIn(String name, String signature, Body body) {
    this.name = name;
    this.body = body;
    types = signature.replace("|", "").replace("*", "");
    least = signature.contains("|") ? signature.indexOf('|') : types.length();
    most = signature.endsWith("*") ? Integer.MAX_VALUE : types.length();
  }

  public void checkArity(int count) {
    if (count < least) {
      throw badRequest("The " + name + " function needs at least " + least + " argument(s).");
    }
    if (count > most) {
      throw badRequest("The " + name + " function takes at most " + most + " argument(s).");
    }
  }

  /** Whether two calls with the same arguments may differ within one query. */
  public boolean varies() {
    return name.equals("RAND") || (name.startsWith("GETCURRENT") && !name.endsWith("STATIC"));
  }

  public Value apply(CallSite site, Value[] arguments) {
    for (int i = 0; i < arguments.length; i++) {
      if (!accepts(types.charAt(Math.min(i, types.length() - 1)), arguments[i])) {
        return UNDEFINED;
      }
    }
    return body.apply(new Arguments(site, arguments));
  }

  private static boolean accepts(char type, Value value) {
    return switch (type) {
      case 'n' -> value instanceof Num;
      case 'i' -> value instanceof Num number && number.isInteger();
      case 's' -> value instanceof Text;
      case 'b' -> value == TRUE || value == FALSE;
      case 'a' -> value instanceof JsonArray;
      case 'o' -> value instanceof JsonObject;
      default -> true;
    };
  }
}
