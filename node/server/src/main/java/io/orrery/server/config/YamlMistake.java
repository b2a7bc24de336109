package io.orrery.server.config;

import com.google.common.base.Splitter;
import java.util.List;
import org.yaml.snakeyaml.error.MarkedYAMLException;

/** Says where and why a file is not YAML, without quoting it: it may hold the account key. */
public final class YamlMistake {
  private YamlMistake() {}

  /** Starts with the line. Text that was pasted from a web page gets its real cause named. */
  public static String describe(MarkedYAMLException e, String text) {
    int last = e.getProblemMark().getLine();
    List<String> lines = Splitter.onPattern("\r\n?|\n").splitToList(text);
    for (int line = 0; line <= last && line < lines.size(); line++) {
      if (lines.get(line).matches("[^#\"']*\u00A0.*")) {
        return at(line, "it has a no-break space; type an ordinary one");
      }
      if (lines.get(line).startsWith("```")) {
        return at(line, "it is Markdown's code fence; delete it");
      }
    }
    return at(last, e.getProblem());
  }

  private static String at(int index, String problem) {
    return "line " + (index + 1) + ": not valid YAML: " + problem;
  }
}
