package io.orrery.chaos.workload;

import io.orrery.chaos.history.Op;
import io.orrery.chaos.history.Outcome;
import io.orrery.chaos.store.Call.Kind;
import io.orrery.chaos.store.Document;
import io.orrery.chaos.store.Reply;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Writers contend for a few keys, and every worker follows the feed of all their versions. */
final class FeedConsumers implements Workload {
  private static final int KEYS = 3;
  private static final Duration DRAIN_LIMIT = Duration.ofSeconds(60);

  /** By seat. A consumer keeps its place even when its session is lost. */
  private final Map<Integer, String> positions = new ConcurrentHashMap<>();

  @Override
  public void step(Worker worker) throws InterruptedException {
    if (worker.choosesToWrite(0.7)) {
      worker.write("k" + worker.random().nextInt(KEYS));
    } else {
      poll(worker);
    }
  }

  /** A write made now follows every other, so a consumer that has seen it has been given them. */
  @Override
  public void finish(Worker worker) throws InterruptedException {
    long deadline = System.nanoTime() + DRAIN_LIMIT.toNanos();
    Document last = null;
    boolean drained = false;
    while (!drained && System.nanoTime() - deadline < 0) {
      if (!positions.containsKey(worker.seat())) {
        poll(worker);
      } else if (last == null) {
        last = worker.write("last" + worker.seat());
      } else {
        drained = poll(worker).contains(last.value());
      }
    }
    worker.note(Op.DRAINED, (long) worker.seat(), drained);
  }

  private List<Long> poll(Worker worker) throws InterruptedException {
    String position = positions.getOrDefault(worker.seat(), "");
    Reply reply =
        worker.perform(
            worker.call(Kind.READ_CHANGES, worker.document("", 0), List.of(), position),
            Op.CHANGES,
            (long) worker.seat(),
            FeedConsumers::values);
    if (reply.outcome() == Outcome.OK) {
      positions.put(worker.seat(), reply.continuation());
    }
    return values(reply);
  }

  private static List<Long> values(Reply page) {
    return page.documents().stream()
        .filter(version -> !version.id().equals(Document.PROBE))
        .map(Document::value)
        .toList();
  }
}
