package io.orrery.server.local;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.orrery.engine.Engine;
import io.orrery.model.OrreryException;
import io.orrery.proto.api.AdminRequest;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import java.io.IOException;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does in one process what an operator does around a change of regions: starts a region's nodes
 * before it is added, and stops them after it has been removed.
 */
final class RegionChanges implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RegionChanges.class);
  private static final int MAX_WAITING = 16;
  private static final int OK = 200;

  private interface Step {
    void run(CompletableFuture<Response> answer) throws IOException;
  }

  private final Fleet fleet;
  private final ThreadPoolExecutor oneAtATime =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          SECONDS,
          new ArrayBlockingQueue<>(MAX_WAITING),
          task -> new Thread(task, "orrery-regions"));

  RegionChanges(Fleet fleet) {
    this.fleet = fleet;
  }

  CompletableFuture<Response> execute(Request request, Engine.Entrance entrance, Engine engine) {
    AdminRequest admin = request.getAdmin();
    if (admin.hasAddRegion()) {
      return inTurn(
          answer -> {
            if (!fleet.layout().slots().containsKey(admin.getAddRegion())) {
              fleet.grow(fleet.layout().with(admin.getAddRegion()));
            }
            engine.execute(request, entrance).thenAccept(answer::complete);
          });
    }
    if (admin.hasRemoveRegion()) {
      return engine
          .execute(request, entrance)
          .thenCompose(removal -> inTurn(answer -> afterRemoval(admin, removal, answer)));
    }
    return engine.execute(request, entrance);
  }

  @Override
  public void close() throws InterruptedException {
    oneAtATime.shutdownNow();
    oneAtATime.awaitTermination(30, SECONDS);
  }

  private void afterRemoval(
      AdminRequest admin, Response removal, CompletableFuture<Response> answer) throws IOException {
    Layout before = fleet.layout();
    String region = admin.getRemoveRegion();
    // A 404 is for a region that was started and never added, or whose removal ended unobserved.
    boolean gone = removal.getStatus() == OK || removal.getStatus() == 404;
    if (gone && before.slots().containsKey(region)) {
      fleet.grow(before.without(region));
      // The answer may have to leave by the region's own listener.
      answer.complete(removal);
      fleet.dismantle(region);
    } else {
      answer.complete(removal);
    }
  }

  private CompletableFuture<Response> inTurn(Step step) {
    CompletableFuture<Response> answer = new CompletableFuture<>();
    try {
      oneAtATime.execute(
          () -> {
            try {
              step.run(answer);
            } catch (IllegalArgumentException e) {
              answer.complete(OrreryException.badRequest(e.getMessage() + ".").toResponse());
            } catch (IOException | RuntimeException e) {
              LOG.warn("A change of regions failed: {}", e.toString());
              answer.complete(OrreryException.conflict(e.getMessage() + ".").toResponse());
            }
          });
    } catch (RejectedExecutionException e) {
      answer.complete(OrreryException.conflict("Other changes are under way.").toResponse());
    }
    return answer;
  }
}
