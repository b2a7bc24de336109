package io.orrery.script;

import static java.util.Objects.requireNonNull;

import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.PolyglotException;
import org.graalvm.polyglot.Value;
import org.graalvm.polyglot.proxy.ProxyExecutable;
import org.jspecify.annotations.Nullable;

/** One fresh JavaScript context. Only strings pass between it and Java. */
final class Realm {
  interface Node {
    /** Takes a LOG or an OPERATION, and returns the answer to the latter. */
    String ask(Frame.Kind kind, List<@Nullable String> parts);
  }

  private final Scripts scripts;
  private final Node node;
  private final Context context;
  private final Value entries;
  private final Map<String, String> functionSources = new HashMap<>();
  private final Map<String, Value> functions = new HashMap<>();

  Realm(Scripts scripts, Node node) {
    this.scripts = scripts;
    this.node = node;
    context = scripts.newContext();
    entries = context.eval(scripts.runtime()).execute((ProxyExecutable) this::fromScript);
  }

  /** Returns JSON or null. Throws a PolyglotException only if the script was not left to end. */
  @Nullable String call(Frame call) {
    List<@Nullable String> parts = call.parts();
    return switch (call.kind()) {
      case SCRIPT -> script(compile(call.text(0)), parts.subList(1, parts.size()));
      case FUNCTION -> function(call.text(0), parts.get(1), parts.subList(2, parts.size()));
      default -> {
        compile(call.text(0));
        yield null;
      }
    };
  }

  /** From any thread. Stops the script that is running, and waits for that. */
  void close() {
    context.close(true);
  }

  private Value compile(String source) {
    Value compiled;
    try {
      compiled = context.eval(scripts.source(source));
    } catch (PolyglotException e) {
      if (e.isCancelled() || e.isResourceExhausted() || e.isInternalError()) {
        throw e;
      }
      // Further lines quote the source, wrapper and all.
      String problem = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw Failures.notCompiled(problem.replaceFirst("script:(\\d+):\\d+", "line $1:"));
    }
    if (!compiled.canExecute()) {
      throw Failures.notCompiled("The script is not a function.");
    }
    return compiled;
  }

  private @Nullable String script(Value main, List<@Nullable String> arguments) {
    enter("begin", main, arguments);
    // Promises settle whenever control comes back to Java, so each callback has a call of its own.
    Value step = entries.getMember("step");
    boolean more = true;
    while (more) {
      more = step.execute().asBoolean();
    }
    return result(entries.invokeMember("finish"));
  }

  private @Nullable String function(
      String number, @Nullable String source, List<@Nullable String> arguments) {
    if (source != null) {
      functionSources.put(number, source);
    }
    Value function =
        functions.computeIfAbsent(number, n -> compile(requireNonNull(functionSources.get(n))));
    return result(enter("apply", function, arguments));
  }

  private Value enter(String entry, Value function, List<@Nullable String> arguments) {
    List<@Nullable Object> all = new ArrayList<>(arguments);
    all.add(0, function);
    return entries.invokeMember(entry, all.toArray());
  }

  private static @Nullable String result(Value outcome) {
    if (outcome.isNull()) {
      return null;
    }
    if (!outcome.isString()) {
      throw failure(outcome);
    }
    String json = outcome.asString();
    if (json.length() > Limits.MAX_PAGE_BYTES) {
      throw Failures.resultTooLarge();
    }
    return json;
  }

  private static OrreryException failure(Value outcome) {
    Value number = outcome.getMember("number");
    Value text = outcome.getMember("text");
    return Failures.threw(
        number.fitsInInt() ? Math.max(0, number.asInt()) : 0,
        text.isString() ? text.asString() : "");
  }

  /** One argument is a line for the log, and more are an operation. */
  private Object fromScript(Value... arguments) {
    List<@Nullable String> parts = new ArrayList<>();
    long chars = 0;
    for (Value argument : arguments) {
      String part = argument.isString() ? argument.asString() : "";
      parts.add(part);
      chars += part.length();
    }
    if (parts.size() != Operation.PARTS) {
      return node.ask(Frame.Kind.LOG, parts);
    }
    if (chars > Limits.MAX_PAGE_BYTES) {
      return Operations.describe(
          OrreryException.tooLarge("The request is too large.").toResponse(), false);
    }
    return node.ask(Frame.Kind.OPERATION, parts);
  }
}
