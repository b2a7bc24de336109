package io.orrery.model;

import static io.orrery.model.OrreryException.badRequest;

import com.fasterxml.jackson.databind.JsonNode;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.log.Item;

/**
 * When a container's items expire. The time counts from an item's last write.
 *
 * @param defaultSeconds for items without their own; {@link #NEVER}, or zero if nothing expires
 */
public record TimeToLive(int defaultSeconds) {
  public static final int NEVER = -1;
  static final int INVALID = Integer.MIN_VALUE;
  private static final String RANGE = " must be -1, or a whole number from 1 to 2147483647.";

  public static TimeToLive of(Container container) {
    return of(Definitions.of(container));
  }

  static TimeToLive of(JsonNode definition) {
    if (!definition.hasNonNull("defaultTtl")) {
      return new TimeToLive(0);
    }
    JsonNode given = definition.get("defaultTtl");
    int seconds = given.isNumber() ? seconds(given.asDouble()) : INVALID;
    if (seconds == INVALID) {
      throw badRequest("defaultTtl" + RANGE);
    }
    return new TimeToLive(seconds);
  }

  /** The second at which an item expires by its own time to live, or else the greatest long. */
  public static long ownExpiry(Item item) {
    return item.getTtl() > 0 ? item.getTimestamp() + item.getTtl() : Long.MAX_VALUE;
  }

  static int seconds(double given) {
    return given == (int) given && (given > 0 || given == NEVER) ? (int) given : INVALID;
  }

  public boolean isOn() {
    return defaultSeconds != 0;
  }

  /** What to store with an item. While nothing expires, its ttl property may hold anything. */
  public int of(Document document) {
    if (document.ttl() == INVALID && isOn()) {
      throw badRequest("The item's ttl" + RANGE);
    }
    return document.ttl() == INVALID ? 0 : document.ttl();
  }

  public boolean hasExpired(Item item, long nowSeconds) {
    return isOn()
        && (item.getTtl() == 0
            ? outlivesDefault(item.getTimestamp(), nowSeconds)
            : ownExpiry(item) <= nowSeconds);
  }

  public boolean outlivesDefault(long timestamp, long nowSeconds) {
    return defaultSeconds > 0 && timestamp + defaultSeconds <= nowSeconds;
  }
}
