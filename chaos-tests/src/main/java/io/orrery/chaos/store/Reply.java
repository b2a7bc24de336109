package io.orrery.chaos.store;

import io.orrery.chaos.history.Outcome;
import java.util.List;

/**
 * How a {@link Call} ended. A read of an absent item is OK, with no documents.
 *
 * @param sessionLost the session had seen a write that a failover lost, and has begun anew
 */
public record Reply(
    Outcome outcome, List<Document> documents, String region, String error, boolean sessionLost) {

  static Reply ok(List<Document> documents, String region) {
    return new Reply(Outcome.OK, documents, region, "", false);
  }

  static Reply problem(Outcome outcome, String region, String error, boolean sessionLost) {
    return new Reply(outcome, List.of(), region, error, sessionLost);
  }

  /** What a status that reports on the item itself means, as 404, 409 and 412 do. */
  static Reply aboutItem(Call call, int status, String region) {
    return call.kind().writes()
        ? problem(Outcome.REFUSED, region, "status " + status, false)
        : ok(List.of(), region);
  }

  static boolean reportsOnItem(int status, int subStatus) {
    return status == 409 || status == 412 || (status == 404 && subStatus == 0);
  }
}
