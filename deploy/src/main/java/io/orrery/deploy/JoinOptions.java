package io.orrery.deploy;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that make a synthetic partition key. Include it with {@code @Mixin}. */
final class JoinOptions {
  @Option(
      names = "--join",
      paramLabel = "PATH",
      split = ",",
      description = "Give each item a synthetic partition key: these fields, joined.")
  List<String> paths = new ArrayList<>();

  @Option(
      names = "--separator",
      paramLabel = "TEXT",
      description = "What goes between joined fields (default: ${DEFAULT-VALUE}).")
  String separator = "-";
}
