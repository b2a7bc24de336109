package io.orrery.chaos.experiment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.orrery.chaos.check.Staleness;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import io.orrery.chaos.history.Script;
import io.orrery.chaos.report.Chart;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MeasurementsTest {
  private static final long MILLISECOND = 1_000_000;

  @Test
  void stalenessRunsFromTheFirstWriteMissed() {
    Script script = new Script().write(0, "x", 1).write(0, "x", 2).write(0, "y", 3);

    assertThat(Staleness.measure(script.read(1, "x", 1L).read(1, "x", 2L).history()))
        .extracting(Staleness.Lag::writes, Staleness.Lag::nanos)
        .containsExactly(tuple(2L, 30 * MILLISECOND), tuple(0L, 0L));
  }

  @Test
  void silenceIsTheLongestGapBetweenAcknowledgementsEvenPastTheFault() {
    List<Op> writes =
        new Script().write(0, "x", 1).write(0, "x", 2).after(900).write(0, "x", 3).history().ops();

    assertThat(FailoverExperiment.longestSilence(writes, fault(20, 500)))
        .isEqualTo(920 * MILLISECOND);
    assertThat(FailoverExperiment.longestSilence(writes, fault(1000, 1300)))
        .isEqualTo(300 * MILLISECOND);
  }

  @Test
  void aWriteIsLostIfTheFinalStateLacksIt() {
    Script script = new Script().write(0, "1", 1).write(0, "2", 2);
    History history = script.observe(Op.FINAL_READ, Map.of("1", 1L)).history();

    assertThat(FailoverExperiment.lost(history, history.where(Op::isWrite))).isOne();
  }

  @Test
  void resultsAreSavedAsATableAndPlots(@TempDir Path folder) throws IOException {
    Chart chart = new Chart("Latency", "distance");
    chart.add("Strong", 50, 52.5);
    Results results =
        new Results(
            "Levels",
            List.of("level", "ms"),
            List.of(List.of("a,b", "52.5")),
            Map.of("plot", chart));
    results.write(folder, "orrery experiment");

    assertThat(results.text()).isEqualTo("level  ms\na,b    52.5");
    assertThat(folder.resolve("results.csv")).hasContent("level,ms\n\"a,b\",52.5\n");
    assertThat(folder.resolve("plot.svg")).content().startsWith("<svg").contains("Strong");
    assertThat(folder.resolve("report.html")).content().contains("<td>52.5</td>", "<svg");
  }

  private static Op fault(long from, long to) {
    long start = from * MILLISECOND;
    return new Op(
        Op.NEMESIS, "outage", "", "", null, Outcome.OK, null, start, to * MILLISECOND, "", "");
  }
}
