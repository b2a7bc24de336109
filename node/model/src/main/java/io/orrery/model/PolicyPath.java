package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A path in an indexing policy, such as {@code /tags/[]/"first name"/?}.
 *
 * @param subtree whether it ends in /* and so takes in everything below it
 */
public record PolicyPath(List<String> steps, boolean subtree) {
  /** The step into an array. A lone surrogate keeps it apart from any well-formed name. */
  public static final String ELEMENTS = "\ud800[]";

  private static final Pattern STEP = Pattern.compile("/(?:\"([^\"]*)\"|(\\[])|([^/\"*?\\[\\]]+))");
  private static final Pattern PLAIN_NAME = Pattern.compile("\\w+");

  /** Reads a path that ends in /? or /*. A lone / is the older spelling of /*. */
  public static PolicyPath parse(String path) {
    if (path.equals("/")) {
      return new PolicyPath(List.of(), true);
    }
    String problem = "The index path '" + path + "' must start with / and end in /? or /*.";
    if (!path.endsWith("/?") && !path.endsWith("/*")) {
      throw badRequest(problem);
    }
    return new PolicyPath(
        steps(path.substring(0, path.length() - 2), problem), path.endsWith("/*"));
  }

  /** Reads a path of a composite index, which names one value. */
  public static List<String> parsePlain(String path) {
    String problem =
        "The composite index path '" + path + "' must look like /name, with no wildcard or [].";
    List<String> steps = steps(path, problem);
    if (steps.isEmpty() || steps.contains(ELEMENTS)) {
      throw badRequest(problem);
    }
    return steps;
  }

  public static String spell(List<String> steps) {
    return steps.stream().map(step -> "/" + spell(step)).collect(Collectors.joining());
  }

  private static String spell(String step) {
    if (step.equals(ELEMENTS)) {
      return "[]";
    }
    return PLAIN_NAME.matcher(step).matches() ? step : '"' + step + '"';
  }

  private static List<String> steps(String path, String problem) {
    List<String> steps = new ArrayList<>();
    Matcher step = STEP.matcher(path);
    while (step.regionStart() < path.length()) {
      if (!step.lookingAt() || steps.size() == Limits.MAX_NESTING) {
        throw badRequest(problem);
      }
      steps.add(step.group(2) != null ? ELEMENTS : step.group(step.group(1) != null ? 1 : 3));
      step.region(step.end(), path.length());
    }
    return List.copyOf(steps);
  }
}
