package io.orrery.server.local;

import io.orrery.engine.Access;
import io.orrery.engine.ClusterNode;
import io.orrery.engine.Engine;
import io.orrery.engine.NodeSettings;
import io.orrery.proto.api.Request;
import io.orrery.proto.api.Response;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.replication.NodeResources;
import io.orrery.server.NoEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node of a local cluster, which can be stopped and started again. */
final class LocalNode implements Engine {
  private record Run(ClusterNode engine, CompletableFuture<Void> ready) {}

  private final NodeSettings settings;
  private final NodeResources resources;
  private final RegionChanges regionChanges;
  private volatile @Nullable Run run;

  LocalNode(NodeSettings settings, NodeResources resources, RegionChanges regionChanges) {
    this.settings = settings;
    this.resources = resources;
    this.regionChanges = regionChanges;
  }

  /** The first that serves clients, preferring one that is ready. */
  static Engine serving(List<LocalNode> candidates) {
    Engine fallback = NoEngine.STOPPED;
    for (LocalNode node : candidates) {
      boolean serves = !node.dropsClients();
      if (serves && node.isReady()) {
        return node;
      }
      if (fallback.dropsClients() && node.run != null) {
        fallback = node;
      }
    }
    return fallback;
  }

  NodeInfo info() {
    return settings.self();
  }

  /** Does nothing to a node that is running. The future completes once it is ready. */
  synchronized CompletableFuture<Void> start() throws IOException {
    Run current = run;
    if (current == null) {
      Files.createDirectories(settings.folder());
      ClusterNode engine = ClusterNode.start(settings, resources);
      current = new Run(engine, engine.ready());
      run = current;
    }
    return current.ready();
  }

  synchronized void stop() {
    Run current = run;
    run = null;
    if (current != null) {
      current.engine().close();
    }
  }

  Stream<ClusterNode> running() {
    return Stream.ofNullable(run).map(Run::engine);
  }

  boolean isReady() {
    Run current = run;
    return current != null && current.ready().isDone();
  }

  @Override
  public CompletableFuture<Response> execute(Request request, Entrance entrance) {
    Run current = run;
    Engine engine = current == null ? NoEngine.STOPPED : current.engine();
    return request.hasAdmin()
        ? regionChanges.execute(request, entrance, engine)
        : engine.execute(request, entrance);
  }

  @Override
  public Access access() {
    Run current = run;
    return current == null ? Access.NONE : current.engine().access();
  }

  @Override
  public boolean dropsClients() {
    Run current = run;
    return current == null || current.engine().dropsClients();
  }
}
