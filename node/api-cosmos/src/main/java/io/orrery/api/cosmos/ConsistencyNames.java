package io.orrery.api.cosmos;

import io.orrery.model.OrreryException;
import io.orrery.proto.api.ConsistencyLevel;
import java.util.Locale;

/** Consistency levels as Cosmos DB spells them. */
final class ConsistencyNames {
  private ConsistencyNames() {}

  static String of(ConsistencyLevel level) {
    return switch (level) {
      case STRONG -> "Strong";
      case BOUNDED_STALENESS -> "BoundedStaleness";
      case SESSION -> "Session";
      case CONSISTENT_PREFIX -> "ConsistentPrefix";
      case EVENTUAL -> "Eventual";
      case ACCOUNT_DEFAULT, UNRECOGNIZED -> throw new IllegalArgumentException("Not a level");
    };
  }

  /** Also takes the Java SDK's read strategies, each as the weakest level that satisfies it. */
  static ConsistencyLevel parse(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "", "default" -> ConsistencyLevel.ACCOUNT_DEFAULT;
      case "strong", "globalstrong" -> ConsistencyLevel.STRONG;
      case "boundedstaleness", "latestcommitted" -> ConsistencyLevel.BOUNDED_STALENESS;
      case "session" -> ConsistencyLevel.SESSION;
      case "consistentprefix" -> ConsistencyLevel.CONSISTENT_PREFIX;
      case "eventual" -> ConsistencyLevel.EVENTUAL;
      default ->
          throw OrreryException.badRequest(
              "The consistency level must be Strong, BoundedStaleness, Session, ConsistentPrefix"
                  + " or Eventual, not '"
                  + name
                  + "'.");
    };
  }
}
