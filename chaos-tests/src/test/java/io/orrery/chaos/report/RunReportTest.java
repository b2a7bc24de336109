package io.orrery.chaos.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.orrery.chaos.check.Finding;
import io.orrery.chaos.check.Linearizability;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import io.orrery.chaos.history.Script;
import io.orrery.chaos.report.RunReport.LagSample;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunReportTest {
  @Test
  void showsEveryPartAndKeepsTheHistorysTextAsText(@TempDir Path folder) throws IOException {
    String key = "<script>'&";
    Script script = new Script().write(0, key, 1).after(2000);
    History history =
        script.op(Op.NEMESIS, "kill", "", key, Outcome.OK, null).read(1, key, null).history();
    Finding finding = new Linearizability(null).check(history);
    Path file = folder.resolve("report.html");

    new RunReport(
            key, "orrery " + key, history, List.of(finding), List.of(new LagSample(0, key, 5)))
        .write(file);

    assertThat(Files.readString(file))
        .contains("<h1 class=\"invalid\">", "Timeline of the counterexample", "Latency, ms")
        .contains("Lag behind the write region", "orrery &lt;script&gt;&#39;&amp;")
        .doesNotContain("<script", "NaN", "Infinity", "src=", "href=");
  }
}
