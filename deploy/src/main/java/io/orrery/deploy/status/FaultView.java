package io.orrery.deploy.status;

import com.google.common.base.CaseFormat;
import io.orrery.proto.api.Fault;
import java.util.List;
import java.util.stream.Stream;

/**
 * A simulated fault that is in force.
 *
 * @param places one region or node, or the two ends of a link
 */
public record FaultView(String kind, List<String> places, int roundTripMillis) {
  public static FaultView of(Fault fault) {
    return new FaultView(
        CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_HYPHEN, fault.getKind().name()),
        Stream.of(fault.getA(), fault.getB()).filter(place -> !place.isEmpty()).toList(),
        fault.getRoundTripMillis());
  }

  public String describe() {
    String delay = kind.equals("delay") ? " " + roundTripMillis + "ms" : "";
    return kind + " " + String.join(" ", places) + delay;
  }
}
