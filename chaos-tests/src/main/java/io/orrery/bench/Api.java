package io.orrery.bench;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The interface that the load goes through. */
public enum Api {
  /** Orrery's client, with every call on one connection. */
  GRPC,
  /** Signed HTTP/1.1 requests, with a connection for each call in flight. */
  REST;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
