package io.orrery.deploy.demo;

import io.orrery.client.Key;

/** The tour's item: a value from one of fifty stations. */
record Reading(String id, String station, int value) {
  static final String KEY_PATH = "/station";

  static Reading numbered(String series, int number) {
    return new Reading(series + "-" + number, "station-" + number % 50, number);
  }

  Key key() {
    return Key.of(station);
  }
}
