package io.orrery.chaos.history;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Pairs Jepsen's calls with their answers. The order of the events is the order of time. */
final class JepsenEvents {
  private record Call(long process, String function, String key, @Nullable Object value, long at) {}

  private final Map<Long, Call> open = new LinkedHashMap<>();
  private final List<Op> ops = new ArrayList<>();
  private long now;
  private boolean timed = true;

  void add(Map<?, ?> event) {
    if (event.get("time") instanceof Long time) {
      now = Math.max(now + 1, time);
    } else {
      now++;
      timed = false;
    }
    if (event.get("process") == null || event.get("type") == null) {
      throw new BadHistoryException("an event needs a :process and a :type");
    }
    if (!(event.get("process") instanceof Long process)) {
      if ("nemesis".equals(event.get("process"))) {
        return;
      }
      throw new BadHistoryException("a process is a number or :nemesis");
    }
    if (process < 0) {
      throw new BadHistoryException("process " + process + " is negative");
    }
    Object value = event.get("value");
    String function = function(event.get("f"));
    switch (String.valueOf(event.get("type"))) {
      case "invoke" -> {
        Call call = new Call(process, function, Objects.toString(event.get("key"), ""), value, now);
        Call unanswered = open.put(process, call);
        if (unanswered != null) {
          finish(unanswered, Outcome.UNKNOWN, null);
        }
      }
      case "ok" -> finish(close(process, function), Outcome.OK, value);
      case "fail" -> finish(close(process, function), Outcome.FAILED, null);
      case "info" -> finish(close(process, function), Outcome.UNKNOWN, null);
      default -> throw new BadHistoryException("unknown type " + Op.show(event.get("type")));
    }
  }

  History history() {
    if (now == 0) {
      throw new BadHistoryException(
          "no operations found; expected Orrery's JSON lines, Jepsen's EDN or a Jepsen log");
    }
    now++;
    open.values().forEach(call -> finish(call, Outcome.UNKNOWN, null));
    // Jepsen writes tests of independent keys with [key value] as each value.
    boolean independent =
        ops.stream().allMatch(op -> op.argument() instanceof List<?> pair && pair.size() == 2)
            && ops.stream().anyMatch(op -> op.is(Op.READ) || op.is(Op.WRITE));
    return new History(ops.stream().map(op -> normalize(op, independent)).toList(), timed);
  }

  private static String function(@Nullable Object name) {
    String function = Objects.toString(name, Op.TRANSACTION);
    return function.equals("get") ? Op.READ : function.equals("put") ? Op.WRITE : function;
  }

  private Call close(long process, String function) {
    Call call = open.remove(process);
    if (call == null || !call.function().equals(function)) {
      throw new BadHistoryException("process " + process + " has no " + function + " under way");
    }
    return call;
  }

  private void finish(Call call, Outcome outcome, @Nullable Object result) {
    ops.add(
        new Op(
            call.process(),
            call.function(),
            "",
            call.key(),
            call.value(),
            outcome,
            result,
            call.at(),
            now,
            "",
            ""));
  }

  private static Op normalize(Op op, boolean independent) {
    String key = op.key();
    Object argument = op.argument();
    Object result = op.result();
    if (independent && argument instanceof List<?> pair) {
      key = String.valueOf(pair.get(0));
      argument = pair.get(1);
      result = result instanceof List<?> answer && answer.size() == 2 ? answer.get(1) : result;
    }
    return new Op(
        op.process(),
        op.function(),
        "",
        key,
        op.is(Op.READ) ? null : argument,
        op.outcome(),
        op.isWrite() ? null : result,
        op.start(),
        op.end(),
        "",
        "");
  }
}
