package io.orrery.deploy.copy;

import java.util.List;

/**
 * What to copy, and where to.
 *
 * @param keyPaths the target's partition key; may be empty if the target exists
 * @param joinedPaths the fields that make a synthetic key, or none
 */
public record CopyPlan(
    String database,
    String source,
    String targetDatabase,
    String target,
    List<String> keyPaths,
    List<String> joinedPaths,
    String separator) {
  String sourceName() {
    return database + "/" + source;
  }

  String targetName() {
    return targetDatabase + "/" + target;
  }

  /** The options that decide an item's key, as they are typed. */
  String keyRule() {
    return joinedPaths.isEmpty()
        ? "no --join"
        : "--join " + String.join(",", joinedPaths) + " --separator '" + separator + "'";
  }
}
