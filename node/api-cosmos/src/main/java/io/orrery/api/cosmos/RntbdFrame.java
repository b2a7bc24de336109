package io.orrery.api.cosmos;

import java.util.UUID;

/**
 * The head of an RNTBD request.
 *
 * @param activity only ever sent back, so its bytes are left in the order in which they came
 */
record RntbdFrame(int resource, int operation, UUID activity, RntbdTokens tokens) {
  /** A length, two codes or a status, and the activity. */
  static final int FIXED_BYTES = 24;

  static final int PAYLOAD_PRESENT = 0x02;
  static final int REQUEST_ID = 0x4D;

  /** A connection's first frame, whose tokens have ids of their own. */
  boolean isGreeting() {
    return resource == 0 && operation == 0;
  }

  boolean hasPayload() {
    return !isGreeting() && tokens.number(PAYLOAD_PRESENT) != 0;
  }
}
