package io.orrery.protocol.sim;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Where nodes run. */
enum Place {
  WEST,
  EAST,
  EUROPE,
  ASIA,
  WITNESS;

  private static final Map<String, Place> BY_REGION = new HashMap<>();

  static {
    for (Place place : values()) {
      BY_REGION.put(place.region, place);
    }
  }

  final String region = name().toLowerCase(Locale.ROOT);

  static Place of(String region) {
    return BY_REGION.get(region);
  }
}
