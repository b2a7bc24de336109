package io.orrery.chaos.check;

import com.google.common.collect.Streams;
import io.orrery.chaos.history.History;
import java.util.List;

/** Holds a history to one promise. */
public interface Checker {
  Finding check(History history);

  /** Checks each logical partition alone, and gives the worst finding. */
  default Checker inEachPartition() {
    return history -> {
      List<Finding> findings = history.byPartition().stream().map(this::check).toList();
      Verdict worst = Verdict.of(findings);
      if (worst != Verdict.VALID || findings.size() == 1) {
        return findings.stream().filter(one -> one.verdict() == worst).findFirst().orElseThrow();
      }
      List<String> each =
          Streams.zip(
                  history.partitions().stream(),
                  findings.stream(),
                  (name, finding) -> name + ": " + finding.explanation())
              .toList();
      return Finding.valid(findings.get(0).checker(), String.join(" ", each));
    };
  }
}
