package io.orrery.script;

import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;

/** The items of one logical partition, as a script's transaction sees them. */
public interface Store {
  /**
   * Carries out a write_item, read_item, query or read_feed that names no partition key. A refusal
   * is a status, never an exception.
   */
  Response execute(Request request);
}
