package io.orrery.chaos.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A line chart whose axes start at zero, or whose y axis is logarithmic. */
public final class Chart {
  private record Point(double x, double y) {}

  private record Band(double from, double to, String label, String tip) {}

  /** Told apart by readers with any common colour blindness. */
  private static final List<String> COLOURS =
      List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");

  private static final int HEIGHT = 220;
  private static final int LEFT = 52;
  private static final int RIGHT = Svg.WIDTH - 16;
  private static final int TOP = 28;
  private static final int BOTTOM = HEIGHT - 36;
  private static final int MAX_MARKED_POINTS = 12;

  private final String title;
  private final String across;
  private final Map<String, List<Point>> series = new LinkedHashMap<>();
  private final List<Band> bands = new ArrayList<>();
  private boolean logarithmic;
  private double maxX;
  private double maxY;
  private double minPositiveY = Double.MAX_VALUE;

  /** The title names what the y axis shows, and {@code across} the x axis. */
  public Chart(String title, String across) {
    this.title = title;
    this.across = across;
  }

  public Chart logarithmic() {
    logarithmic = true;
    return this;
  }

  /** Extends a line. A y that is not a number leaves a gap. */
  public void add(String line, double x, double y) {
    series.computeIfAbsent(line, name -> new ArrayList<>()).add(new Point(x, y));
    maxX = Math.max(maxX, x);
    if (y > 0) {
      maxY = Math.max(maxY, y);
      minPositiveY = Math.min(minPositiveY, y);
    }
  }

  public void shade(double from, double to, String label, String tip) {
    bands.add(new Band(from, to, label, tip));
    maxX = Math.max(maxX, to);
  }

  /** The chart as an SVG element, which is also a whole file. */
  public String svg() {
    Svg svg = new Svg(HEIGHT, title);
    svg.heading(title);
    for (Band band : bands) {
      double width = Math.max(1, x(band.to()) - x(band.from()));
      svg.box(x(band.from()), TOP, width, BOTTOM - TOP, "#f6ecd9", band.tip());
    }
    List<Double> levels = levels();
    for (double level : levels) {
      svg.line(LEFT, y(level, levels), RIGHT, y(level, levels), Svg.RULE, 1);
      svg.text(LEFT - 6, y(level, levels) + 4, "end", Svg.FAINT, number(level));
    }
    double step = roundStep(maxX / 10);
    for (int tick = 0; tick * step <= maxX; tick++) {
      svg.text(x(tick * step), BOTTOM + 15, "middle", Svg.FAINT, number(tick * step));
    }
    svg.text((LEFT + RIGHT) / 2.0, HEIGHT - 4, "middle", Svg.FAINT, across);
    bands.forEach(band -> svg.downwards(x(band.from()) + 3, TOP + 3, band.label()));
    double legend = RIGHT - series.keySet().stream().mapToDouble(Chart::legendWidth).sum();
    int index = 0;
    for (Map.Entry<String, List<Point>> line : series.entrySet()) {
      String colour = COLOURS.get(index++ % COLOURS.size());
      svg.line(legend + 10, 10, legend + 22, 10, colour, 3);
      svg.text(legend + 27, 14, "start", Svg.INK, line.getKey());
      legend += legendWidth(line.getKey());
      draw(svg, line.getValue(), colour, levels);
    }
    return svg.finish();
  }

  private void draw(Svg svg, List<Point> points, String colour, List<Double> levels) {
    Point previous = null;
    for (Point point : points) {
      if (Double.isNaN(point.y())) {
        previous = null;
        continue;
      }
      Point from = previous == null ? point : previous;
      double y = y(point.y(), levels);
      svg.line(x(from.x()), y(from.y(), levels), x(point.x()), y, colour, 1.6);
      if (points.size() <= MAX_MARKED_POINTS) {
        svg.line(x(point.x()), y, x(point.x()), y, colour, 6);
      }
      previous = point;
    }
  }

  /** Where the horizontal rules go; the first and last bound the axis. */
  private List<Double> levels() {
    List<Double> levels = new ArrayList<>();
    boolean log = logarithmic && maxY > 0;
    double step = roundStep(maxY / 4);
    double level = log ? Math.pow(10, Math.floor(Math.log10(minPositiveY))) : 0;
    levels.add(level);
    do {
      level = log ? level * 10 : level + step;
      levels.add(level);
    } while (level < maxY);
    return levels;
  }

  private double x(double value) {
    return LEFT + (RIGHT - LEFT) * (maxX == 0 ? 0 : value / maxX);
  }

  private double y(double value, List<Double> levels) {
    double low = levels.get(0);
    double high = levels.get(levels.size() - 1);
    double share =
        low > 0 ? Math.log(Math.max(value, low) / low) / Math.log(high / low) : value / high;
    return BOTTOM - (BOTTOM - TOP) * share;
  }

  /** The least of 1, 2, 5, 10, 20 and so on, or a tenth of them, that reaches the value. */
  private static double roundStep(double value) {
    if (value <= 0) {
      return 1;
    }
    double power = Math.pow(10, Math.floor(Math.log10(value)));
    double digit = value / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
  }

  private static double legendWidth(String name) {
    return 32 + 6.8 * name.length();
  }

  private static String number(double value) {
    return new BigDecimal(value, new MathContext(4)).stripTrailingZeros().toPlainString();
  }
}
