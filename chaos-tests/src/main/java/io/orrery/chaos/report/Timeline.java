package io.orrery.chaos.report;

import io.orrery.chaos.check.Finding;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import java.util.List;
import java.util.stream.Stream;

/**
 * Draws a counterexample, one operation a row. Starts and ends are spaced evenly in their order,
 * since what overlaps matters, and microseconds would vanish beside seconds.
 */
final class Timeline {
  private static final int ROW = 44;
  private static final int LEFT = 96;
  private static final int RIGHT = Svg.WIDTH - 16;

  private Timeline() {}

  static String svg(Finding finding, History history) {
    List<Op> ops = finding.counterexample();
    List<Long> moments =
        ops.stream().flatMap(op -> Stream.of(op.start(), op.end())).distinct().sorted().toList();
    double step = (RIGHT - LEFT) / (double) moments.size();
    int height = ROW * ops.size() + 24;
    Svg svg = new Svg(height, "Timeline of the counterexample");
    for (int row = 0; row < ops.size(); row++) {
      Op op = ops.get(row);
      double top = row * ROW;
      double from = LEFT + step * moments.indexOf(op.start());
      double to = LEFT + step * moments.indexOf(op.end());
      svg.line(0, top + ROW, RIGHT, top + ROW, Svg.RULE, 1);
      svg.text(0, top + 33, "start", Svg.FAINT, op.actor());
      if (op.outcome() == Outcome.UNKNOWN) {
        svg.box(to, top + 26, RIGHT - to, 6, "#c9d6e3", "It may take effect at any later time");
      }
      String colour = op.equals(finding.culprit()) ? "#c0302b" : "#0072b2";
      svg.box(from, top + 22, Math.max(3, to - from), 14, colour, history.span(op));
      String label = op.describe() + ", " + history.span(op);
      boolean fits = from + 6.6 * label.length() < RIGHT;
      svg.text(fits ? from : RIGHT, top + 16, fits ? "start" : "end", Svg.INK, label);
    }
    svg.text(
        RIGHT, height - 6, "end", Svg.FAINT, "time runs to the right, in order but not to scale");
    return svg.finish();
  }
}
