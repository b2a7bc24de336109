package io.orrery.chaos.report;

import com.google.common.html.HtmlEscapers;
import com.google.common.io.Resources;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An HTML page that needs no other file. Every text given to it is escaped. */
public final class Page {
  private final String title;
  private final StringBuilder body = new StringBuilder();

  public Page(String title) {
    this.title = title;
  }

  static String escape(String text) {
    return HtmlEscapers.htmlEscaper().escape(text);
  }

  /** Adds an element such as h2, p or pre. */
  public Page add(String tag, String text) {
    return add(tag, "", text);
  }

  public Page add(String tag, String style, String text) {
    body.append("<%s class=\"%s\">%s</%s>\n".formatted(tag, style, escape(text), tag));
    return this;
  }

  /** Adds a table. A cell that holds a verdict gets its colour. */
  public Page table(List<String> header, List<List<String>> rows) {
    body.append("<table><tr>");
    header.forEach(name -> body.append("<th>").append(escape(name)).append("</th>"));
    for (List<String> row : rows) {
      body.append("</tr>\n<tr>");
      for (String cell : row) {
        String style = cell.matches("valid|invalid|unknown") ? " class=\"" + cell + "\"" : "";
        body.append("<td").append(style).append('>').append(escape(cell)).append("</td>");
      }
    }
    body.append("</tr></table>\n");
    return this;
  }

  public Page chart(Chart chart) {
    return drawing(chart.svg());
  }

  Page drawing(String svg) {
    body.append(svg).append('\n');
    return this;
  }

  public void write(Path file) throws IOException {
    String css =
        Resources.toString(Resources.getResource(Page.class, "page.css"), StandardCharsets.UTF_8);
    Files.writeString(
        file,
        """
        <!DOCTYPE html>
        <html lang="en"><head><meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>%s</title>
        <style>%s</style></head>
        <body>
        %s</body></html>
        """
            .formatted(escape(title), css, body));
  }
}
