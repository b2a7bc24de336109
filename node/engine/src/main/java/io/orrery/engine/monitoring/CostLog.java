package io.orrery.engine.monitoring;

import com.google.common.base.Ascii;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.EvictingQueue;
import io.orrery.model.Limits;
import io.orrery.proto.Costs;
import io.orrery.proto.api.NodeDiagnostics;
import io.orrery.proto.api.OperationCost;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.TimeUnit;

/**
 * The diagnostics log: a node's latest slow or costly operations, and totals by shape for those and
 * for every query. It holds no item, id, key, literal or parameter.
 */
public final class CostLog {
  static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  static final double COSTLY_UNITS = 100;
  static final int MOST_KEPT = 200;

  private record Shape(String database, String container, String text) {}

  private final Queue<OperationCost> log = EvictingQueue.create(MOST_KEPT);
  private final Cache<Shape, OperationCost> totals =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumSize(MOST_KEPT)
          .expireAfterWrite(Duration.ofHours(1))
          .build();

  CostLog() {}

  void consider(Request request, String operation, Response response, long nanos) {
    // An operator's request and a waiting read of the feed are meant to take long.
    boolean slow =
        nanos >= SLOW_NANOS && !request.hasAdmin() && request.getReadChanges().getWaitMillis() == 0;
    boolean notable = slow || response.getRequestCharge() >= COSTLY_UNITS;
    if (!notable && !request.hasQuery()) {
      return;
    }
    Shape shape =
        new Shape(
            name(response.getDatabase(), request.getTarget().getDatabase()),
            name(response.getContainer(), request.getTarget().getContainer()),
            request.hasQuery()
                ? QueryShape.of(request.getQuery().getText())
                : (operation + " " + name("", request.getRunProcedure().getId())).strip());
    OperationCost cost =
        OperationCost.newBuilder()
            .setDatabase(shape.database())
            .setContainer(shape.container())
            .setShape(shape.text())
            .setCalls(1)
            .setFailures(response.getStatus() >= 400 ? 1 : 0)
            .setNanos(nanos)
            .setLongestNanos(nanos)
            .setRequestUnits(response.getRequestCharge())
            .setItemsRead(response.getQuery().getRetrievedDocuments())
            .setRows(response.getItemsCount())
            .setTimeMillis(System.currentTimeMillis())
            .setStatus(response.getStatus())
            .build();
    totals.asMap().merge(shape, cost, Costs::sum);
    if (notable) {
      synchronized (log) {
        log.add(cost);
      }
    }
  }

  public NodeDiagnostics.Builder read() {
    synchronized (log) {
      return NodeDiagnostics.newBuilder().addAllShapes(totals.asMap().values()).addAllLog(log);
    }
  }

  /** A response gives the id where the request gave a _rid. */
  private static String name(String answered, String asked) {
    return Ascii.truncate(answered.isEmpty() ? asked : answered, Limits.MAX_NAME_CHARS, "...");
  }
}
