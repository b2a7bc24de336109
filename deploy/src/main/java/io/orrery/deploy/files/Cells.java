package io.orrery.deploy.files;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How the text of a CSV cell is understood. */
public final class Cells {
  /** Stands for bytes that the encoding has no character for. Unicode keeps it out of text. */
  public static final char UNDECODABLE = '\uFFFF';

  /** A double holds every integer of this length. */
  private static final int EXACT_DIGITS = 15;

  private static final String EXPONENT = "(?:[eE][-+]?\\d+)?";
  private static final Pattern NUMBER = Pattern.compile("-?(?:0|[1-9]\\d*)(?:\\.\\d+)?" + EXPONENT);
  private static final Pattern DIGITS = Pattern.compile("-?\\d+(?:\\.\\d+)?");
  private static final Pattern WITH_POINT = spelled("\\.", ",");
  private static final Pattern WITH_COMMA = spelled(",", ".");
  private static final CharMatcher DIGIT = CharMatcher.inRange('0', '9');
  private static final Pattern TOTAL = Pattern.compile("(?i)(?:grand |sub)?(?:totals?|sum):?");

  /** Spreadsheets also take the full-width forms of these signs, and skip spaces before them. */
  private static final Pattern FORMULA =
      Pattern.compile("'*+(?:[\\t\\r\\n]|[\\s\\h]*+[-=+@\\uFF0D\\uFF1D\\uFF0B\\uFF20])");

  private static final JsonFactory JSON = new JsonFactory();

  private Cells() {}

  private static Pattern spelled(String mark, String thousands) {
    String grouped = "[1-9]\\d{0,2}(?:[" + thousands + "'\\h]\\d{3}){1,20}";
    return Pattern.compile("-?(?:" + grouped + "|0|[1-9]\\d*)(?:" + mark + "\\d+)?" + EXPONENT);
  }

  /**
   * The number in a cell as JSON, or null if there is none. Given the decimal mark, separators
   * between thousands are understood too.
   */
  public static @Nullable String number(String cell, @Nullable Character decimalMark) {
    if (cell.startsWith("\u2212")) {
      // The minus sign of typesetters, and of spreadsheets in some languages.
      return number("-" + cell.substring(1), decimalMark);
    }
    if (cell.isEmpty() || !(cell.charAt(0) == '-' || DIGIT.matches(cell.charAt(0)))) {
      return null;
    }
    if (decimalMark == null) {
      return NUMBER.matcher(cell).matches() ? cell : null;
    }
    return (decimalMark == ',' ? WITH_COMMA : WITH_POINT).matcher(cell).matches()
        ? DIGIT.or(CharMatcher.anyOf("eE+-" + decimalMark)).retainFrom(cell).replace(',', '.')
        : null;
  }

  /** Whether it is a number only once the decimal mark is known, as 1,234 is. */
  public static boolean needsDecimalMark(String cell) {
    return cell.indexOf(',') > 0 && (number(cell, ',') != null || number(cell, '.') != null);
  }

  /** Whether a reader that holds this JSON number as a double might change a digit of it. */
  public static boolean isLongInteger(String number) {
    int digits = DIGIT.countIn(number);
    return digits > EXACT_DIGITS && digits >= number.length() - (number.startsWith("-") ? 1 : 0);
  }

  /** Whether it is written as a number, be it with leading zeros. */
  public static boolean isDigits(String cell) {
    return DIGITS.matcher(cell).matches();
  }

  public static boolean isBoolean(String cell) {
    return Ascii.equalsIgnoreCase(cell, "true") || Ascii.equalsIgnoreCase(cell, "false");
  }

  /** Whether it is the label of a row of totals. */
  public static boolean isTotal(String cell) {
    return TOTAL.matcher(cell).matches();
  }

  public static boolean isJson(String cell) {
    if (cell.isEmpty() || "{[\"-0123456789tfn".indexOf(cell.charAt(0)) < 0) {
      return false;
    }
    try (JsonParser parser = JSON.createParser(cell)) {
      parser.nextToken();
      return parser.skipChildren().nextToken() == null;
    } catch (IOException malformed) {
      return false;
    }
  }

  /** Puts an apostrophe before text that a spreadsheet would run. */
  public static String guard(String text) {
    return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
  }

  /** Undoes {@link #guard}, and leaves any other apostrophe alone. */
  public static String unguard(String cell) {
    return cell.startsWith("'") && FORMULA.matcher(cell).lookingAt() ? cell.substring(1) : cell;
  }
}
