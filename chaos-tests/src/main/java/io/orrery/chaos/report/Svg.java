package io.orrery.chaos.report;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** The few shapes that charts and timelines are made of. */
final class Svg {
  static final int WIDTH = 960;
  static final String INK = "#1c2330";
  static final String FAINT = "#5b6575";
  static final String RULE = "#e2e6ec";

  private final StringBuilder shapes = new StringBuilder();

  Svg(int height, String description) {
    add(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' role='img' aria-label='%s'"
            + " font-family='system-ui, sans-serif' font-size='12'>",
        WIDTH, height, Page.escape(description));
    box(0, 0, WIDTH, height, "#fff", "");
  }

  void box(double x, double y, double width, double height, String fill, String tip) {
    add("<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'>", x, y, width, height, fill);
    add("%s</rect>", tip.isEmpty() ? "" : "<title>" + Page.escape(tip) + "</title>");
  }

  void line(double x1, double y1, double x2, double y2, String colour, double width) {
    add(
        "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' stroke-width='%.1f' stroke-linecap='round'/>",
        x1, y1, x2, y2, colour, width);
  }

  /** The anchor is start, middle or end. */
  void text(double x, double y, String anchor, String colour, String text) {
    add(
        "<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>%s</text>",
        x, y, anchor, colour, Page.escape(text));
  }

  void heading(String text) {
    add("<text y='14' font-size='14' font-weight='600' fill='%s'>", INK);
    add("%s</text>", Page.escape(text));
  }

  /** Text that runs down from the point. */
  void downwards(double x, double y, String text) {
    add(
        "<text transform='translate(%.1f %.1f) rotate(90)' font-size='11' fill='%s'>%s</text>",
        x, y, FAINT, Page.escape(text));
  }

  String finish() {
    return shapes + "</svg>";
  }

  @FormatMethod
  private void add(String format, Object... values) {
    shapes.append(String.format(Locale.ROOT, format, values));
  }
}
