package io.orrery.deploy;

import java.io.Console;
import picocli.CommandLine.Option;

/** Asks before deleting many items at once. Include it with {@code @Mixin}. */
final class Confirmation {
  @Option(names = "--yes", description = "Do not ask first.")
  boolean given;

  @SuppressWarnings("SystemConsoleNull") // Where a pipe counts as a console, its end means no.
  void require(String what) {
    if (given) {
      return;
    }
    Console console = System.console();
    if (console == null) {
      throw new IllegalStateException("This deletes " + what + ". Give --yes to go ahead.");
    }
    String answer = console.readLine("Delete %s? [y/N] ", what);
    if (answer == null || !answer.strip().matches("(?i)y(es)?")) {
      throw new IllegalStateException("Nothing was deleted.");
    }
  }
}
