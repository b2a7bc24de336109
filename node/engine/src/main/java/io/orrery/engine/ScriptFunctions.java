package io.orrery.engine;

import static io.orrery.model.OrreryException.badRequest;

import io.orrery.model.OrreryException;
import io.orrery.model.Scripts;
import io.orrery.proto.api.ScriptKind;
import io.orrery.query.UserFunctions;
import io.orrery.query.value.Atom;
import io.orrery.query.value.JsonReader;
import io.orrery.query.value.JsonWriter;
import io.orrery.query.value.Value;
import io.orrery.script.Run;
import io.orrery.script.Sandbox;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A container's user-defined functions for one page of a query. The sandbox is opened on first use.
 */
final class ScriptFunctions implements UserFunctions, AutoCloseable {
  private final Sandbox sandbox;
  private final Route route;
  private volatile boolean named;
  private @Nullable Run run;

  ScriptFunctions(Sandbox sandbox, Route route) {
    this.sandbox = sandbox;
    this.route = route;
  }

  /** Whether the query calls any. */
  boolean areNamed() {
    return named;
  }

  @Override
  public Function<List<Value>, Value> named(String name) {
    named = true;
    String source =
        Scripts.find(route.container(), ScriptKind.FUNCTION, name, false)
            .orElseThrow(
                () -> badRequest("The container has no user-defined function '" + name + "'."))
            .getSource();
    return arguments -> call(source, arguments);
  }

  @Override
  public synchronized void close() {
    if (run != null) {
      run.close();
      run = null;
    }
  }

  private synchronized Value call(String source, List<Value> arguments) {
    if (run == null) {
      run = sandbox.open(null);
    }
    List<@Nullable String> json = new ArrayList<>();
    arguments.forEach(
        argument -> json.add(argument.isDefined() ? JsonWriter.text(argument) : null));
    try {
      String result = run.function(source, json);
      return result == null ? Atom.UNDEFINED : JsonReader.parse(result);
    } catch (OrreryException e) {
      throw ScriptEvaluation.definite(e);
    }
  }
}
