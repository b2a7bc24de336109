package io.orrery.chaos.history;

import static java.util.Comparator.comparingLong;
import static us.bpsm.edn.Keyword.newKeyword;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import us.bpsm.edn.Keyword;
import us.bpsm.edn.printer.Printers;

/**
 * Writes a history in the shapes that Jepsen's checkers take: independent registers for Knossos,
 * transactions for Elle, or one set.
 */
public final class EdnExport {
  private record Event(long time, Object process, String type, String f, @Nullable Object value) {}

  private final List<Event> events = new ArrayList<>();

  /** Jepsen retires a process after an unknown outcome, so each gets a new number then. */
  private final Map<Long, Long> numbers = new HashMap<>();

  private long nextNumber;

  private EdnExport() {}

  public static void write(History history, Path file) throws IOException {
    EdnExport export = new EdnExport();
    export.collect(history);
    export.events.sort(comparingLong(Event::time));
    try (Writer out = Files.newBufferedWriter(file)) {
      long index = 0;
      for (Event event : export.events) {
        Map<Keyword, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put(newKeyword("index"), index++);
        fields.put(newKeyword("time"), event.time());
        fields.put(newKeyword("process"), event.process());
        fields.put(newKeyword("type"), newKeyword(event.type()));
        fields.put(newKeyword("f"), newKeyword(event.f()));
        fields.put(newKeyword("value"), event.value());
        out.append(Printers.printString(fields)).append('\n');
      }
    }
  }

  private void collect(History history) {
    boolean set = history.ops().stream().anyMatch(op -> op.is(Op.ADD));
    boolean lists = history.ops().stream().anyMatch(op -> op.is(Op.APPEND));
    for (Op op : history.ops()) {
      if (op.process() == Op.NEMESIS) {
        Keyword nemesis = newKeyword("nemesis");
        events.add(new Event(op.start(), nemesis, "info", "start-" + op.function(), op.argument()));
        events.add(new Event(op.end(), nemesis, "info", "stop-" + op.function(), op.argument()));
      } else if (op.is(Op.ADD)) {
        add(op, Op.ADD, op.argument(), op.argument());
      } else if (op.is(Op.READ_ALL) && op.result() instanceof Map<?, ?> items) {
        // Knossos has no snapshots: each item is a read by a process of its own.
        items.forEach(
            (key, value) -> add(op, nextNumber++, Op.READ, pair(key, null), pair(key, value)));
      } else if (op.byClient() && !set && !op.is(Op.READ_ALL)) {
        Object answer = op.isWrite() || !op.ok() ? op.argument() : op.result();
        if (lists) {
          add(op, Op.TRANSACTION, step(op, op.argument()), step(op, answer));
        } else {
          add(op, op.function(), pair(op.key(), op.argument()), pair(op.key(), answer));
        }
      }
    }
    if (set) {
      addFinalSet(history.where(op -> op.is(Op.FINAL_READ) && op.ok()));
    }
  }

  /** One region's partitions, read as one set. */
  private void addFinalSet(List<Op> reads) {
    List<Object> elements = new ArrayList<>();
    for (Op read : reads) {
      if (read.region().equals(reads.get(0).region()) && read.result() instanceof Map<?, ?> items) {
        elements.addAll(items.values());
      }
    }
    if (!reads.isEmpty()) {
      add(reads.get(0), nextNumber++, Op.READ, null, elements);
    }
  }

  private void add(Op op, String function, @Nullable Object call, @Nullable Object answer) {
    add(op, numbers.computeIfAbsent(op.process(), unused -> nextNumber++), function, call, answer);
    if (op.outcome() == Outcome.UNKNOWN) {
      numbers.remove(op.process());
    }
  }

  private void add(
      Op op, long process, String function, @Nullable Object call, @Nullable Object answer) {
    String type = op.ok() ? "ok" : op.possible() ? "info" : "fail";
    events.add(new Event(op.start(), process, "invoke", function, call));
    events.add(new Event(op.end(), process, type, function, answer));
  }

  private static List<@Nullable Object> pair(Object key, @Nullable Object value) {
    return Arrays.asList(key, value);
  }

  private static List<?> step(Op op, @Nullable Object value) {
    return List.of(Arrays.asList(newKeyword(op.isWrite() ? "append" : "r"), op.key(), value));
  }
}
