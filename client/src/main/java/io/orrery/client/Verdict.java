package io.orrery.client;

import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.WriteItem;

/** What an answer means for the operation that asked. */
enum Verdict {
  /** The operation's true outcome, whatever became of earlier attempts. */
  DEFINITE,
  /** This attempt changed nothing, and another would fare no better. */
  REFUSED,
  /** This attempt may have been applied, and another would fare no better. */
  FAULTED,
  /** This attempt changed nothing; wait, then ask the same endpoint. */
  THROTTLED,
  /** This attempt changed nothing, and this region is the wrong one to ask. */
  MISDIRECTED,
  /** This attempt changed nothing; another may succeed. */
  UNAVAILABLE,
  /** This attempt may have been applied; another may tell. */
  TIMED_OUT,
  /**
   * The container has been replaced by another of its name since the session's tokens were issued.
   */
  CONTAINER_REPLACED,
  SESSION_LOST;

  private static final int SCRIPT_STOPPED = 9002;

  /** A script that throws has its outcome recorded, as one that succeeds has. */
  static Verdict of(Request request, Response response) {
    WriteItem write = request.getWriteItem();
    boolean scripted =
        request.hasRunProcedure() || write.getPreTriggersCount() + write.getPostTriggersCount() > 0;
    Verdict verdict = of(response);
    return scripted && verdict == REFUSED && response.getStatus() == 400 ? DEFINITE : verdict;
  }

  static Verdict of(Response response) {
    int status = response.getStatus();
    int subStatus = response.getSubStatus();
    return switch (status) {
      case 400 -> subStatus == 1024 ? CONTAINER_REPLACED : REFUSED;
      case 403 -> subStatus == 3 || subStatus == 1008 ? MISDIRECTED : REFUSED;
      // With a sub-status, it is about the container or the session rather than the item.
      case 404 -> subStatus == 0 ? DEFINITE : REFUSED;
      case 408 -> subStatus == SCRIPT_STOPPED ? DEFINITE : TIMED_OUT;
      case 409, 412 -> DEFINITE;
      case 410 -> subStatus == 9001 ? SESSION_LOST : REFUSED;
      case 429 -> THROTTLED;
      case 503 -> UNAVAILABLE;
      case 501, 507 -> REFUSED;
      default -> status < 200 || status >= 500 ? FAULTED : status < 400 ? DEFINITE : REFUSED;
    };
  }
}
