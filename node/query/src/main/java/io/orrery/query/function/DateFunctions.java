package io.orrery.query.function;

import static io.orrery.query.value.Atom.UNDEFINED;

import com.google.common.math.LongMath;
import io.orrery.query.value.Num;
import io.orrery.query.value.Value;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Functions of dates. A date or part that is not valid, or an overflow, gives undefined. */
final class DateFunctions {
  private static final LocalDateTime EPOCH = LocalDateTime.of(1970, 1, 1, 0, 0);
  private static final long TICKS_PER_SECOND = 10_000_000;
  private static final long TICKS_PER_MILLI = 10_000;

  private DateFunctions() {}

  static void define(Functions functions) {
    Map<String, Function<LocalDateTime, Value>> clocks =
        Map.of(
            "DATETIME", DateTimes::format,
            "TICKS", time -> Num.of(ticks(time)),
            "TIMESTAMP", DateFunctions::timestamp);
    clocks.forEach(
        (name, form) -> {
          add(
              functions,
              "GETCURRENT" + name,
              "",
              a -> form.apply(LocalDateTime.now(ZoneOffset.UTC)));
          add(functions, "GETCURRENT" + name + "STATIC", "", a -> form.apply(start(a)));
        });
    add(
        functions,
        "NOW",
        "|si",
        a -> DateTimes.format(a.size() == 0 ? start(a) : start(a).plus(a.whole(1, 0), unit(a, 0))));
    add(functions, "AGO", "si", a -> DateTimes.format(start(a).minus(a.whole(1), unit(a, 0))));
    add(
        functions,
        "DATETIMEADD",
        "sis",
        a -> DateTimes.format(date(a, 2).plus(a.whole(1), unit(a, 0))));
    add(
        functions,
        "DATETIMEDIFF",
        "sss",
        a -> {
          ChronoUnit unit = unit(a, 0);
          return Num.of(unit.between(floor(date(a, 1), unit), floor(date(a, 2), unit)));
        });
    add(functions, "DATETIMEBIN", "ss|is", DateFunctions::bin);
    add(functions, "DATETIMEPART", "ss", a -> part(date(a, 1), unit(a, 0)));
    add(functions, "YEAR", "s", a -> part(date(a, 0), ChronoUnit.YEARS));
    add(functions, "MONTH", "s", a -> part(date(a, 0), ChronoUnit.MONTHS));
    add(functions, "DAY", "s", a -> part(date(a, 0), ChronoUnit.DAYS));
    add(functions, "DATETIMEFROMPARTS", "iii|iiii", DateFunctions::fromParts);
    add(functions, "DATETIMEFORMAT", "ss", a -> DateTimes.format(date(a, 0), a.text(1)));
    add(functions, "DATETIMETOTICKS", "s", a -> Num.of(ticks(date(a, 0))));
    add(functions, "DATETIMETOTIMESTAMP", "s", a -> timestamp(date(a, 0)));
    add(functions, "TICKSTODATETIME", "i", a -> fromTicks(a.whole(0)));
    add(
        functions,
        "TIMESTAMPTODATETIME",
        "i",
        a -> fromTicks(Math.multiplyExact(a.whole(0), TICKS_PER_MILLI)));
  }

  private static void add(Functions functions, String name, String signature, BuiltIn.Body body) {
    functions.add(
        name,
        signature,
        a -> {
          try {
            return body.apply(a);
          } catch (DateTimeException | ArithmeticException e) {
            return UNDEFINED;
          }
        });
  }

  private static LocalDateTime start(Arguments a) {
    return LocalDateTime.ofInstant(a.site.environment.start(), ZoneOffset.UTC);
  }

  private static LocalDateTime date(Arguments a, int index) {
    LocalDateTime time = DateTimes.parse(a.get(index));
    if (time == null) {
      throw new DateTimeException("not a date");
    }
    return time;
  }

  private static ChronoUnit unit(Arguments a, int index) {
    return switch (a.text(index).toLowerCase(Locale.ROOT)) {
      case "year", "yyyy", "yy" -> ChronoUnit.YEARS;
      case "month", "mm", "m" -> ChronoUnit.MONTHS;
      case "day", "dd", "d" -> ChronoUnit.DAYS;
      case "hour", "hh" -> ChronoUnit.HOURS;
      case "minute", "mi", "n" -> ChronoUnit.MINUTES;
      case "second", "ss", "s" -> ChronoUnit.SECONDS;
      case "millisecond", "ms" -> ChronoUnit.MILLIS;
      case "microsecond", "mcs" -> ChronoUnit.MICROS;
      case "nanosecond", "ns" -> ChronoUnit.NANOS;
      default -> throw new DateTimeException("not a part of a date");
    };
  }

  private static Value part(LocalDateTime time, ChronoUnit unit) {
    return Num.of(
        time.get(
            switch (unit) {
              case YEARS -> ChronoField.YEAR;
              case MONTHS -> ChronoField.MONTH_OF_YEAR;
              case DAYS -> ChronoField.DAY_OF_MONTH;
              case HOURS -> ChronoField.HOUR_OF_DAY;
              case MINUTES -> ChronoField.MINUTE_OF_HOUR;
              case SECONDS -> ChronoField.SECOND_OF_MINUTE;
              case MILLIS -> ChronoField.MILLI_OF_SECOND;
              case MICROS -> ChronoField.MICRO_OF_SECOND;
              default -> ChronoField.NANO_OF_SECOND;
            }));
  }

  /** A difference counts the boundaries that lie between two dates. */
  private static LocalDateTime floor(LocalDateTime time, ChronoUnit unit) {
    return switch (unit) {
      case YEARS -> time.truncatedTo(ChronoUnit.DAYS).withDayOfYear(1);
      case MONTHS -> time.truncatedTo(ChronoUnit.DAYS).withDayOfMonth(1);
      default -> time.truncatedTo(unit);
    };
  }

  private static Value bin(Arguments a) {
    LocalDateTime time = date(a, 0);
    ChronoUnit unit = unit(a, 1);
    long size = a.whole(2, 1);
    LocalDateTime origin = a.size() > 3 ? date(a, 3) : EPOCH;
    if (size <= 0) {
      return UNDEFINED;
    }
    long units = Math.floorDiv(unit.between(origin, time), size) * size;
    return DateTimes.format(
        origin.plus(origin.plus(units, unit).isAfter(time) ? units - size : units, unit));
  }

  private static Value fromParts(Arguments a) {
    int[] parts = IntStream.range(0, 7).map(i -> Math.toIntExact(a.whole(i, 0))).toArray();
    int nanos = Math.multiplyExact(parts[6], DateTimes.NANOS_PER_TICK);
    return DateTimes.format(
        LocalDateTime.of(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5], nanos));
  }

  private static long ticks(LocalDateTime time) {
    return time.toEpochSecond(ZoneOffset.UTC) * TICKS_PER_SECOND
        + time.get(ChronoField.NANO_OF_SECOND) / DateTimes.NANOS_PER_TICK;
  }

  private static Value timestamp(LocalDateTime time) {
    return Num.of(Math.floorDiv(ticks(time), TICKS_PER_MILLI));
  }

  private static Value fromTicks(long ticks) {
    return DateTimes.format(
        EPOCH
            .plusSeconds(Math.floorDiv(ticks, TICKS_PER_SECOND))
            .plusNanos(LongMath.mod(ticks, TICKS_PER_SECOND) * DateTimes.NANOS_PER_TICK));
  }
}
