package io.orrery.chaos.store;

import io.orrery.chaos.history.Outcome;
import java.util.List;
import java.util.Map;

/**
 * How a {@link Call} ended. A read of an absent item is OK, with no documents.
 *
 * @param sessionLost the session had seen a write that a failover lost, and has begun anew
 * @param continuation where the next page of changes starts
 */
public record Reply(
    Outcome outcome,
    List<Document> documents,
    String region,
    String error,
    boolean sessionLost,
    String continuation) {

  static Reply ok(List<Document> documents, String region) {
    return changes(documents, region, "");
  }

  static Reply changes(List<Document> versions, String region, String continuation) {
    return new Reply(Outcome.OK, versions, region, "", false, continuation);
  }

  /** Two pages are read at two moments, and so are not a snapshot. */
  static Reply snapshot(List<Document> documents, boolean hasMore, String region) {
    return hasMore
        ? problem(Outcome.FAILED, region, "more than one page", false)
        : ok(documents, region);
  }

  static Reply problem(Outcome outcome, String region, String error, boolean sessionLost) {
    return new Reply(outcome, List.of(), region, error, sessionLost, "");
  }

  /** What a status that reports on the item itself means, as 404, 409 and 412 do. */
  static Reply aboutItem(Call call, int status, String region) {
    return call.kind().writes()
        ? problem(Outcome.REFUSED, region, "status " + status, false)
        : ok(List.of(), region);
  }

  /** The server has served an official SDK without something that its session had seen. */
  Reply notingLostSession(Map<String, String> headers) {
    return new Reply(
        outcome,
        documents,
        region,
        error,
        headers.containsKey("x-orrery-session-lost"),
        continuation);
  }

  static boolean reportsOnItem(int status, int subStatus) {
    return status == 409 || status == 412 || (status == 404 && subStatus == 0);
  }
}
