package io.orrery.query.function;

import static io.orrery.query.value.Atom.UNDEFINED;

import com.google.common.base.Strings;
import io.orrery.query.value.Text;
import io.orrery.query.value.Value;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates as text: ISO 8601 in UTC, to a tenth of a microsecond. */
final class DateTimes {
  static final int NANOS_PER_TICK = 100;
  private static final int FRACTION_DIGITS = 7;
  private static final int LAST_YEAR = 9999;
  private static final Pattern ISO =
      Pattern.compile(
          "(\\d{4})-(\\d\\d)-(\\d\\d)(?:[T ](\\d\\d):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,7}))?)?)?(Z|[+-]\\d\\d:\\d\\d)?");
  private static final DateTimeFormatter ROUND_TRIP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSS'Z'", Locale.ROOT);

  private DateTimes() {}

  static @Nullable LocalDateTime parse(Value value) {
    Matcher iso = ISO.matcher(value instanceof Text text ? text.value() : "");
    if (!iso.matches()) {
      return null;
    }
    int ticks =
        Integer.parseInt(Strings.padEnd(Strings.nullToEmpty(iso.group(7)), FRACTION_DIGITS, '0'));
    try {
      return LocalDateTime.of(
              field(iso, 1),
              field(iso, 2),
              field(iso, 3),
              field(iso, 4),
              field(iso, 5),
              field(iso, 6),
              ticks * NANOS_PER_TICK)
          .minusSeconds(iso.group(8) == null ? 0 : ZoneOffset.of(iso.group(8)).getTotalSeconds());
    } catch (DateTimeException e) {
      return null;
    }
  }

  static Value format(LocalDateTime time) {
    return time.getYear() < 1 || time.getYear() > LAST_YEAR
        ? UNDEFINED
        : new Text(ROUND_TRIP.format(time));
  }

  /** Follows .NET's custom format strings. */
  static Value format(LocalDateTime time, String pattern) {
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < pattern.length(); ) {
      char letter = pattern.charAt(at);
      int end = at + 1;
      if (letter == '\\' && end < pattern.length()) {
        text.append(pattern.charAt(end++));
      } else {
        while (letter != '\\' && end < pattern.length() && pattern.charAt(end) == letter) {
          end++;
        }
        text.append(specifier(time, letter, end - at));
      }
      at = end;
    }
    return new Text(text.toString());
  }

  private static String specifier(LocalDateTime time, char letter, int count) {
    TextStyle style = count == 3 ? TextStyle.SHORT : TextStyle.FULL;
    int two = Math.min(2, count);
    return switch (letter) {
      case 'y' -> pad(count <= 2 ? time.getYear() % 100 : time.getYear(), count);
      case 'M' ->
          count <= 2
              ? pad(time.getMonthValue(), count)
              : time.getMonth().getDisplayName(style, Locale.US);
      case 'd' ->
          count <= 2
              ? pad(time.getDayOfMonth(), count)
              : time.getDayOfWeek().getDisplayName(style, Locale.US);
      case 'H' -> pad(time.getHour(), two);
      case 'h' -> pad(time.get(ChronoField.CLOCK_HOUR_OF_AMPM), two);
      case 'm' -> pad(time.getMinute(), two);
      case 's' -> pad(time.getSecond(), two);
      case 't' -> (time.getHour() < 12 ? "AM" : "PM").substring(0, two);
      case 'f' -> fraction(time, count);
      case 'F' -> fraction(time, count).replaceFirst("0+$", "");
      default -> String.valueOf(letter).repeat(count);
    };
  }

  private static String fraction(LocalDateTime time, int digits) {
    return pad(time.get(ChronoField.NANO_OF_SECOND) / NANOS_PER_TICK, FRACTION_DIGITS)
        .substring(0, Math.min(digits, FRACTION_DIGITS));
  }

  private static String pad(int value, int width) {
    return Strings.padStart(Integer.toString(value), width, '0');
  }

  private static int field(Matcher iso, int group) {
    return iso.group(group) == null ? 0 : Integer.parseInt(iso.group(group));
  }
}
