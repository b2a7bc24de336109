package io.orrery.server.sdk;

/** The item that the Java SDK's tests store. */
public record Note(String id, Object k, int n) {
  /** For a container whose partition key is /id. */
  static Note of(String id, int n) {
    return new Note(id, null, n);
  }
}
