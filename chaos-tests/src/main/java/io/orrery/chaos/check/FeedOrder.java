package io.orrery.chaos.check;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Each consumer of a partition's feed gets every write acknowledged since it began, once, and all
 * get them in one order, which agrees with real time.
 */
public final class FeedOrder implements Checker {
  private static final String NAME = "change feed";

  private record Delivery(Op write, Op page) {}

  private final boolean mayLose;

  /** With {@code mayLose}, a write in the conflicts feed may be missed, or be seen in passing. */
  public FeedOrder(boolean mayLose) {
    this.mayLose = mayLose;
  }

  @Override
  public Finding check(History history) {
    Review review = new Review(history);
    Map<String, List<Op>> consumers =
        history.where(op -> op.ok() && op.is(Op.CHANGES)).stream()
            .collect(groupingBy(FeedOrder::consumer, LinkedHashMap::new, toList()));
    Set<String> drained = new HashSet<>();
    for (Op end : history.where(op -> op.is(Op.DRAINED))) {
      if (!end.ok()) {
        String why = "Consumer " + consumer(end) + " did not reach the end of the feed in time.";
        return Finding.invalid(NAME, why, end);
      }
      drained.add(consumer(end));
    }
    for (List<Op> pages : consumers.values()) {
      Finding violation = review.follow(pages);
      if (violation != null) {
        return violation;
      }
    }
    if (!drained.containsAll(consumers.keySet())) {
      return Finding.unknown(NAME, "Not every consumer read to the end of the feed.");
    }
    return Finding.validIfAny(
        NAME, review.deliveries, "deliveries to " + consumers.size() + " consumers");
  }

  private static String consumer(Op op) {
    return String.valueOf(op.argument());
  }

  /** One partition's writes, and the order that the consumers so far have seen. */
  private final class Review {
    private final Versions versions;
    private final Map<Object, Op> writes = new HashMap<>();
    private final Map<Op, Delivery> successors = new HashMap<>();
    private long deliveries;

    Review(History history) {
      versions = new Versions(history);
      history.where(Op::isWrite).forEach(write -> writes.put(write.written(), write));
    }

    @Nullable Finding follow(List<Op> pages) {
      Set<Op> seen = new HashSet<>();
      Op previous = null;
      Op newest = null;
      for (Op page : pages) {
        for (Object value : page.result() instanceof List<?> values ? values : List.of()) {
          deliveries++;
          Op write = writes.get(value);
          if (write == null || !write.possible() || write.start() > page.end()) {
            return invalid(page, "got " + value + ", which had not been written", write, null);
          }
          if (mayLose && versions.rolledBack(write)) {
            continue;
          }
          if (!seen.add(write)) {
            return invalid(page, "got " + write.describe() + " twice", write, null);
          }
          if (newest != null && write.settled() < newest.start()) {
            String what = "got " + write.describe() + " after the later " + newest.describe();
            return invalid(page, what, write, newest);
          }
          Delivery other =
              previous == null ? null : successors.putIfAbsent(previous, new Delivery(write, page));
          if (other != null && !other.write().equals(write)) {
            String what =
                "got %s where consumer %s got %s"
                    .formatted(write.describe(), consumer(other.page()), other.write().describe());
            return invalid(page, what, write, other.page());
          }
          previous = write;
          newest = newest == null || write.start() > newest.start() ? write : newest;
        }
      }
      return newest == null ? null : findSkipped(pages, seen, newest);
    }

    /** A consumer ends on a write of its own, made after the others, so this covers them all. */
    private @Nullable Finding findSkipped(List<Op> pages, Set<Op> seen, Op newest) {
      for (Op write : versions.durable()) {
        if (write.start() > pages.get(0).end()
            && write.end() < newest.start()
            && !seen.contains(write)) {
          String what =
              "never got " + write.describe() + ", but got the later " + newest.describe();
          return invalid(pages.get(pages.size() - 1), what, write, newest);
        }
      }
      return null;
    }

    private Finding invalid(Op page, String what, @Nullable Op write, @Nullable Op context) {
      return Finding.invalid(
          NAME, "Consumer " + consumer(page) + " " + what + ".", page, write, context);
    }
  }
}
