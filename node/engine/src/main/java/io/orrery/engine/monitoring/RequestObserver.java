package io.orrery.engine.monitoring;

import com.google.common.base.Ascii;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.api.WriteItem;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Times the requests that a node takes from clients. */
public final class RequestObserver {
  /** By a constant of the request model, so there are few. */
  private final Map<Enum<?>, Tally> tallies = new ConcurrentHashMap<>();

  private final CostLog costs = new CostLog();

  /** Returns the same future, so that cancelling it still stops the work. */
  public CompletableFuture<Response> watch(
      Request request, long startedAt, CompletableFuture<Response> answer) {
    if (answer.isDone()) {
      note(request, startedAt, answer.join());
    } else {
      answer.thenAccept(response -> note(request, startedAt, response));
    }
    return answer;
  }

  public CostLog costs() {
    return costs;
  }

  List<Tally> tallies() {
    return List.copyOf(tallies.values());
  }

  private void note(Request request, long startedAt, Response response) {
    long nanos = System.nanoTime() - startedAt;
    Enum<?> kind =
        request.hasWriteItem() ? request.getWriteItem().getKind() : request.getOperationCase();
    Tally tally = tallies.get(kind);
    if (tally == null) {
      tally = tallies.computeIfAbsent(kind, absent -> new Tally(nameOf(absent)));
    }
    tally.count(response, nanos);
    costs.consider(request, tally.operation(), response, nanos);
  }

  private static String nameOf(Enum<?> kind) {
    // A batch's READ is refused as a write, and must not pass for a point read.
    String suffix =
        kind == WriteItem.Kind.READ ? "_as_write" : kind instanceof WriteItem.Kind ? "_item" : "";
    return Ascii.toLowerCase(kind.name()) + suffix;
  }
}
