package io.orrery.chaos.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.chaos.history.HistoryFile;
import io.orrery.proto.SharedData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Histories from Porcupine, Knossos and Elle, against the verdicts that those projects give. */
class PublishedVerdictsTest {
  @Test
  void agreesOnEveryHistoryOfASupportedModel() throws IOException {
    Path table = SharedData.path("conformance/histories/verdicts.tsv");
    int registers = 0;
    for (String line : Files.readAllLines(table)) {
      String[] row = line.split("\t");
      boolean register = Set.of("cas-register", "kv-get-put-append").contains(row[1]);
      // Valid under snapshot isolation says nothing about strict serializability.
      boolean other =
          Set.of("list-append", "set").contains(row[1])
              && row[0].endsWith(".edn")
              && !row[2].equals("snapshot-isolation");
      if (register || other) {
        Models models = new Models(row[3].equals("0") ? 0L : null, 1, Duration.ZERO);
        List<Finding> findings =
            models.check(row[1], HistoryFile.read(table.resolveSibling(row[0])));

        assertThat(Verdict.of(findings).word()).as("%s: %s", row[0], findings).isEqualTo(row[4]);
        assertThat(findings).allMatch(finding -> finding.counterexample().size() <= 8);
        registers += register ? 1 : 0;
      }
    }
    assertThat(registers).isGreaterThan(100);
  }
}
