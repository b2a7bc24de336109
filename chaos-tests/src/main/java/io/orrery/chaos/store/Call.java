package io.orrery.chaos.store;

/**
 * One request to a {@link Store}.
 *
 * @param session calls with the same number share a session, and never overlap
 * @param region where to send it: a region, or a node with a side door; when empty, anywhere
 * @param document what to write. Its ETag, if any, is the condition. Reads use only its names.
 */
public record Call(int session, Kind kind, String region, Document document) {
  /** What is asked. */
  public enum Kind {
    READ,
    /** The first page of the document's logical partition. */
    READ_ALL,
    CREATE,
    UPSERT,
    REPLACE;

    public boolean writes() {
      return this != READ && this != READ_ALL;
    }
  }
}
