package io.orrery.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.IHelpSectionRenderer;

/** Ends each command's help with its lines of examples.txt. */
final class Examples {
  private static final String SECTION = "examples";

  private Examples() {}

  static CommandLine addTo(CommandLine root) {
    List<String> keys = new ArrayList<>(root.getHelpSectionKeys());
    keys.add(SECTION);
    Map<String, IHelpSectionRenderer> sections = new LinkedHashMap<>(root.getHelpSectionMap());
    sections.put(SECTION, Examples::render);
    return root.setHelpSectionKeys(keys).setHelpSectionMap(sections);
  }

  static List<String> all() {
    try {
      return Resources.readLines(Resources.getResource(Examples.class, "examples.txt"), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The first paragraph is the root's, and the rest are those of the commands that they run. */
  private static String render(Help help) {
    List<String> all = all();
    int gap = all.indexOf("");
    String name = help.commandSpec().qualifiedName() + " ";
    String lines =
        (help.commandSpec().parent() == null ? all.subList(0, gap) : all.subList(gap, all.size()))
            .stream()
                .filter(line -> (line + " ").startsWith(name))
                .map(line -> "  " + line + "\n")
                .collect(Collectors.joining());
    return lines.isEmpty() ? "" : "\nExamples:\n" + lines;
  }
}
