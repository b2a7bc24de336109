package io.orrery.protocol.sim;

import com.google.protobuf.MessageOrBuilder;
import com.google.protobuf.TextFormat;
import io.orrery.proto.log.Step;

/** One-line forms of what a replayed run prints. */
final class Traces {
  private Traces() {}

  static String line(MessageOrBuilder message) {
    return TextFormat.printer().emittingSingleLine(true).printToString(message);
  }

  static String applied(RaftGroup group, Step step) {
    return group.place.region + "/" + group.partition + " applies " + line(step);
  }
}
