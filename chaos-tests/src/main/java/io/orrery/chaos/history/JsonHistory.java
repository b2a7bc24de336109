package io.orrery.chaos.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Orrery's own format: one {@link Op} a line, as JSON. */
public final class JsonHistory {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
          .enable(DeserializationFeature.USE_LONG_FOR_INTS)
          .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .withConfigOverride(
              String.class,
              text ->
                  text.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY))
                      .setIncludeAsProperty(
                          JsonInclude.Value.construct(JsonInclude.Include.NON_EMPTY, null)))
          .withConfigOverride(
              Outcome.class,
              outcome -> outcome.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.FAIL)))
          .build();

  private JsonHistory() {}

  public static void write(History history, Path file) throws IOException {
    try (Writer out = Files.newBufferedWriter(file)) {
      for (Op op : history.ops()) {
        out.append(JSON.writeValueAsString(op)).append('\n');
      }
    }
  }

  static History parse(String text) {
    List<Op> ops = new ArrayList<>();
    int number = 0;
    for (String line : text.lines().toList()) {
      number++;
      if (line.isBlank()) {
        continue;
      }
      try {
        Op op = JSON.readValue(line, Op.class);
        if (op == null || op.end() < op.start()) {
          throw new BadHistoryException("line " + number + " does not end after it starts");
        }
        // Otherwise 1.0 or "1" would pass for a value other than 1, and so for a violation.
        if (op.byClient() && !op.is(Op.READ_ALL) && !(whole(op.argument()) && whole(op.result()))) {
          throw new BadHistoryException(
              "line " + number + ": values must be whole numbers, with no point or quotes");
        }
        ops.add(op);
      } catch (JsonProcessingException e) {
        throw new BadHistoryException("line " + number + " is not an operation: " + describe(e));
      }
    }
    return new History(ops, true);
  }

  private static String describe(JsonProcessingException e) {
    if (!(e instanceof MismatchedInputException mismatch) || mismatch.getPath().isEmpty()) {
      // The advice is for Jackson's own callers.
      return e.getOriginalMessage().replaceFirst(": enable `.*", "");
    }
    String key = mismatch.getPath().get(0).getFieldName();
    if (e instanceof UnrecognizedPropertyException) {
      return "unknown key '" + key + "'";
    }
    return "outcome".equals(key)
        ? "outcome must be one of " + List.of(Outcome.values())
        : key + " has the wrong kind of value";
  }

  private static boolean whole(@Nullable Object value) {
    return value instanceof List<?> list
        ? list.stream().allMatch(JsonHistory::whole)
        : value == null || value instanceof Long;
  }
}
