package io.orrery.chaos.report;

import io.orrery.chaos.check.Finding;
import io.orrery.chaos.check.Verdict;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import java.util.List;

/** Findings for a terminal, as text or as the fields of a JSON object. */
public record Summary(String verdict, List<Check> checks) {
  /** One finding, with a line for each operation of its counterexample. */
  public record Check(
      String checker, String verdict, String explanation, List<String> counterexample) {}

  public static Summary of(List<Finding> findings, History history) {
    return new Summary(
        Verdict.of(findings).word(),
        findings.stream()
            .map(
                finding ->
                    new Check(
                        finding.checker(),
                        finding.verdict().word(),
                        finding.explanation(),
                        finding.counterexample().stream()
                            .map(op -> line(op, finding, history))
                            .toList()))
            .toList());
  }

  public String text() {
    StringBuilder text = new StringBuilder();
    for (Check check : checks) {
      text.append("%-8s %s: %s\n".formatted(check.verdict(), check.checker(), check.explanation()));
      check.counterexample().forEach(line -> text.append("       ").append(line).append('\n'));
    }
    // A history's own text must not steer the terminal.
    return text.toString().replaceAll("[\\p{Cc}&&[^\\n]]", "?") + "Verdict: " + verdict;
  }

  private static String line(Op op, Finding finding, History history) {
    return "%s %-22s %-11s %s"
        .formatted(
            op.equals(finding.culprit()) ? ">" : " ", history.span(op), op.actor(), op.describe());
  }
}
