package io.orrery.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.graalvm.polyglot.Context;
import org.graalvm.polyglot.Engine;
import org.graalvm.polyglot.HostAccess;
import org.graalvm.polyglot.Source;
import org.graalvm.polyglot.io.IOAccess;

/** What the worker's contexts share: GraalJS's engine, and with it the code that it has parsed. */
final class Scripts {
  private static final int MAX_CACHED_CHARS = 1 << 20;

  private final Engine engine =
      Engine.newBuilder("js")
          .allowExperimentalOptions(true)
          .in(InputStream.nullInputStream())
          .out(OutputStream.nullOutputStream())
          .err(OutputStream.nullOutputStream())
          .option("engine.WarnInterpreterOnly", "false")
          .option("js.atomics", "false")
          .option("js.console", "false")
          .option("js.global-arguments", "false")
          .option("js.java-package-globals", "false")
          .option("js.load", "false")
          .option("js.polyglot-builtin", "false")
          .option("js.print", "false")
          .option("js.shared-array-buffer", "false")
          .option("js.unhandled-rejections", "handler")
          .build();

  private final Source runtime = readRuntime();

  /** The engine keeps parsed code for as long as its source is reachable. */
  private final Cache<String, Source> sources =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_CACHED_CHARS)
          .<String, Source>weigher((text, source) -> text.length() + 256)
          .build();

  /** It may use no class, file, thread, process or variable of the environment. */
  Context newContext() {
    return Context.newBuilder("js")
        .engine(engine)
        .allowHostAccess(HostAccess.NONE)
        .allowIO(IOAccess.NONE)
        .build();
  }

  /** Evaluates to a function that takes the way to the node, and gives runtime.js's entries. */
  Source runtime() {
    return runtime;
  }

  /** Evaluates to the script's first function. Helper functions may follow that in the text. */
  Source source(String script) {
    return sources
        .asMap()
        .computeIfAbsent(
            script,
            text ->
                named(
                    "script", "(function () { const __main = " + text + "\n;return __main; })()"));
  }

  /** Loads most of the classes that a run needs, so that the first is not charged for them. */
  void warmUp() {
    String script =
        """
        async function (n) {
          console.log(`${n}`.replace(/\\d+/, 'x'));
          await new Promise((done) => __.createDocument(__.getSelfLink(), { n }, done));
          __.filter((item) => item.n > 0);
          try { throw new Error('x'); } catch (e) { __.response.setBody([e.stack, new Date()]); }
        }""";
    Realm realm = new Realm(this, (kind, parts) -> "{\"status\":200,\"body\":[{\"n\":1}]}");
    realm.call(Frame.of(Frame.Kind.SCRIPT, 0, script, "procedure", "", "", "", "[1]", ""));
    realm.close();
  }

  private static Source readRuntime() {
    StringBuilder text = new StringBuilder("(function (host) {'use strict';\n");
    for (String file : List.of("runtime.js", "context.js", "collection.js", "queries.js")) {
      try {
        text.append(Resources.toString(Resources.getResource(Scripts.class, file), UTF_8));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return named("runtime", text.append("return entries; })").toString());
  }

  private static Source named(String name, String text) {
    return Source.newBuilder("js", text, name).buildLiteral();
  }
}
