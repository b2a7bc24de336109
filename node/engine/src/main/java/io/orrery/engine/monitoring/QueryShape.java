package io.orrery.engine.monitoring;

import com.google.common.base.Ascii;
import java.util.function.IntPredicate;

/**
 * A query's text with {@code ?} for each literal or list of literals, and without comments. It does
 * not parse, so that a query with a mistake in it is masked too, and it reads a bounded length.
 */
final class QueryShape {
  private static final int MOST_CHARS = 1000;
  private static final int MOST_READ_CHARS = 32 << 10;

  private final String text;
  private final int end;
  private final StringBuilder shape = new StringBuilder();
  private int at;

  private QueryShape(String text) {
    this.text = text;
    end = Math.min(text.length(), MOST_READ_CHARS);
  }

  static String of(String text) {
    return new QueryShape(text).read();
  }

  private String read() {
    while (at < end && shape.length() < MOST_CHARS) {
      int start = at;
      char first = text.charAt(at++);
      if (first == '"' || first == '\'') {
        string(start, first);
      } else if (Character.isDigit(first)) {
        skip(next -> isWord(next) || next == '.');
        literal();
      } else if (isWord(first)) {
        skip(QueryShape::isWord);
        shape.append(text, start, Math.min(at, start + MOST_CHARS));
      } else if (text.startsWith("--", start)) {
        skip(next -> next != '\n' && next != '\r');
      } else if (!Character.isWhitespace(first)) {
        shape.append(first);
      } else if (last(0) != ' ') {
        shape.append(' ');
      }
    }
    return shape.toString().strip() + (at < text.length() ? "..." : "");
  }

  private void string(int start, char quote) {
    while (at < end && text.charAt(at) != quote) {
      at += text.charAt(at) == '\\' ? 2 : 1;
    }
    at++;
    // As in c["name"], which is a property and not a value.
    if (last(0) == '['
        && (isWord(last(1)) || last(1) == ']')
        && text.startsWith("]", at)
        && at - start < MOST_CHARS
        && !followsKeyword()) {
      shape.append(text, start, at);
    } else {
      literal();
    }
  }

  /** SELECT["a"] and VALUE["a"] begin an array, with no space to show it. */
  private boolean followsKeyword() {
    int start = shape.length() - 1;
    while (start > 0 && isWord(shape.charAt(start - 1))) {
      start--;
    }
    return Ascii.toUpperCase(shape.substring(start, shape.length() - 1))
        .matches("SELECT|DISTINCT|VALUE|WHERE|AND|OR|NOT|BY|IN|BETWEEN|LIKE");
  }

  private void literal() {
    int comma = last(0) == ' ' ? 1 : 0;
    if (last(comma) == ',' && last(comma + 1) == '?') {
      shape.setLength(shape.length() - comma - 1);
    } else {
      shape.append('?');
    }
  }

  private void skip(IntPredicate test) {
    while (at < end && test.test(text.charAt(at))) {
      at++;
    }
  }

  private char last(int back) {
    return shape.length() > back ? shape.charAt(shape.length() - 1 - back) : ' ';
  }

  private static boolean isWord(int character) {
    return Character.isLetterOrDigit(character) || character == '_' || character == '@';
  }
}
