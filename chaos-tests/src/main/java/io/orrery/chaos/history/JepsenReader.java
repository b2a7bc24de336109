package io.orrery.chaos.history;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import us.bpsm.edn.EdnException;
import us.bpsm.edn.Keyword;
import us.bpsm.edn.TaggedValue;
import us.bpsm.edn.parser.Parseable;
import us.bpsm.edn.parser.Parser;
import us.bpsm.edn.parser.Parsers;

/** Reads Jepsen's histories, in which a call and its answer are separate events. */
final class JepsenReader {
  /** Process, type, function and value, after the logger's prefix if there is one. */
  private static final Pattern LOG_EVENT =
      Pattern.compile("(?:^|\\s)(\\d+|:nemesis)\\s+:(invoke|ok|fail|info)\\s+:(\\S+)\\s*(.*)");

  private JepsenReader() {}

  /** Takes a sequence of maps, bare or inside one vector or list. */
  static History parseEdn(String text) {
    JepsenEvents events = new JepsenEvents();
    Parser parser = Parsers.newParser(Parsers.defaultConfiguration());
    Parseable input = Parsers.newParseable(text);
    int number = 0;
    try {
      for (Object form = parser.nextValue(input);
          !Parser.END_OF_INPUT.equals(form);
          form = parser.nextValue(input)) {
        Object value = plain(form);
        for (Object event : value instanceof List<?> all ? all : Collections.singleton(value)) {
          number++;
          if (!(event instanceof Map<?, ?> fields)) {
            throw new BadHistoryException("expected a map, not " + Op.show(event));
          }
          events.add(fields);
        }
      }
    } catch (BadHistoryException e) {
      throw new BadHistoryException("event " + number + ": " + e.getMessage());
    } catch (EdnException | NumberFormatException e) {
      throw new BadHistoryException("not valid EDN: " + e.getMessage());
    } catch (StackOverflowError e) {
      throw new BadHistoryException("the EDN is nested too deeply");
    }
    return events.history();
  }

  /** Takes lines such as "INFO jepsen.util - 3 :ok :read 4", among any other log lines. */
  static History parseLog(String text) {
    JepsenEvents events = new JepsenEvents();
    int number = 0;
    for (String line : text.lines().toList()) {
      number++;
      Matcher match = LOG_EVENT.matcher(line);
      try {
        if (match.find()) {
          boolean nemesis = match.group(1).startsWith(":");
          Map<String, @Nullable Object> fields = new HashMap<>();
          fields.put("process", parseValue(match.group(1)));
          fields.put("type", match.group(2));
          fields.put("f", match.group(3));
          fields.put("value", nemesis ? null : parseValue(match.group(4)));
          events.add(fields);
        } else if (line.matches(".*:(invoke|ok|fail|info)\\b.*")) {
          throw new BadHistoryException("expected a process, a type, a function and a value");
        }
      } catch (BadHistoryException e) {
        throw new BadHistoryException("line " + number + ": " + e.getMessage());
      }
    }
    return events.history();
  }

  static @Nullable Object parseValue(String edn) {
    try {
      Object value =
          Parsers.newParser(Parsers.defaultConfiguration()).nextValue(Parsers.newParseable(edn));
      if (Parser.END_OF_INPUT.equals(value)) {
        throw new BadHistoryException("a value is missing");
      }
      return plain(value);
    } catch (EdnException | NumberFormatException | StackOverflowError e) {
      throw new BadHistoryException(Op.show(edn) + " is not an EDN value");
    }
  }

  /** Turns keywords into strings and sets into lists, and drops tags. */
  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Keyword keyword) {
      return keyword.getName();
    }
    if (value instanceof TaggedValue tagged) {
      return plain(tagged.getValue());
    }
    if (value instanceof Collection<?> elements) {
      List<@Nullable Object> list = new ArrayList<>();
      elements.forEach(element -> list.add(plain(element)));
      return list;
    }
    if (value instanceof Map<?, ?> fields) {
      Map<String, @Nullable Object> map = new LinkedHashMap<>();
      fields.forEach((name, field) -> map.put(String.valueOf(plain(name)), plain(field)));
      return map;
    }
    return value;
  }
}
