package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Partition key paths, such as {@code /address/"post code"}. */
public final class KeyPaths {
  private static final Pattern SEGMENT =
      Pattern.compile("/(?:\"([^\"\\\\]+)\"|'([^'\\\\]+)'|([^/\"'*?\\[\\]\\\\]+))");

  private KeyPaths() {}

  static boolean isValid(String path) {
    try {
      return !names(path).isEmpty();
    } catch (OrreryException invalid) {
      return false;
    }
  }

  /** Returns the property names along a path, read as the SDKs read them. */
  public static List<String> names(String path) {
    List<String> names = new ArrayList<>();
    Matcher segment = SEGMENT.matcher(path);
    do {
      if (!segment.lookingAt() || names.size() == Limits.MAX_NESTING) {
        throw badRequest(
            "The key path '"
                + path
                + "' is not valid: it must look like /name or /outer/inner, with no wildcard"
                + " or trailing slash.");
      }
      String quoted = segment.group(1) != null ? segment.group(1) : segment.group(2);
      names.add(quoted != null ? quoted : segment.group(3).trim());
      segment.region(segment.end(), path.length());
    } while (segment.regionStart() < path.length());
    return names;
  }
}
