package io.orrery.chaos.check;

import static java.util.Comparator.comparingInt;

import io.orrery.chaos.check.Lists.Read;
import io.orrery.chaos.history.History;
import io.orrery.chaos.history.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jgrapht.Graph;
import org.jgrapht.alg.connectivity.KosarajuStrongConnectivityInspector;
import org.jgrapht.alg.shortestpath.DijkstraShortestPath;
import org.jgrapht.graph.AsWeightedGraph;
import org.jgrapht.graph.DefaultDirectedGraph;
import org.jspecify.annotations.Nullable;

/**
 * The operations on lists fit one serial order that respects real time. Lists reveal who came
 * before whom, so it is enough that those facts form no cycle. Use it with {@link ListOrder}.
 */
public final class StrictSerializability implements Checker {
  private static final String NAME = "strict serializability";
  private static final String REAL_TIME = "finished before the start of";
  private static final int MAX_CYCLES_TRIED = 50;

  /** Vertices are operations, and moments, which stand in for the many edges of real time. */
  private record Edge(Object from, Object to, String reason) {}

  @Override
  public Finding check(History history) {
    Lists lists = new Lists(history);
    Graph<Object, Edge> graph = new DefaultDirectedGraph<>(null, null, false);
    addDependencies(graph, lists);
    List<Op> ops = graph.vertexSet().stream().map(Op.class::cast).toList();
    addRealTime(graph, ops);
    return new KosarajuStrongConnectivityInspector<>(graph)
        .getStronglyConnectedComponents().stream()
            .filter(component -> component.vertexSet().size() > 1)
            .min(comparingInt(component -> component.vertexSet().size()))
            .map(component -> explain(shortCycle(component)))
            .orElseGet(() -> Finding.validIfAny(NAME, ops.size(), "related operations"));
  }

  private static void addDependencies(Graph<Object, Edge> graph, Lists lists) {
    // Acknowledged appends that no read shows come after all that any read does show.
    Map<String, List<Op>> unread = new HashMap<>();
    for (Map.Entry<String, Map<Object, Op>> appends : lists.appends().entrySet()) {
      String key = appends.getKey();
      Op previous = null;
      for (Object element : lists.order(key)) {
        Op append = lists.appendOf(key, element);
        link(graph, previous, append, "appended to " + key + " before");
        previous = append;
      }
      Set<Object> shown = new HashSet<>(lists.order(key));
      for (Map.Entry<Object, Op> append : appends.getValue().entrySet()) {
        if (append.getValue().ok() && !shown.contains(append.getKey())) {
          unread.computeIfAbsent(key, k -> new ArrayList<>()).add(append.getValue());
          link(graph, previous, append.getValue(), "appended to " + key + " before");
        }
      }
    }
    for (Read read : lists.reads()) {
      String key = read.key();
      int size = read.elements().size();
      if (size > 0) {
        link(graph, lists.appendOf(key, read.elements().get(size - 1)), read.op(), "was seen by");
      }
      if (size < lists.order(key).size()) {
        link(graph, read.op(), lists.appendOf(key, lists.order(key).get(size)), "did not see");
      } else {
        for (Op append : unread.getOrDefault(key, List.of())) {
          link(graph, read.op(), append, "did not see");
        }
      }
    }
  }

  private static void addRealTime(Graph<Object, Edge> graph, List<Op> ops) {
    NavigableSet<Long> moments = new TreeSet<>();
    ops.forEach(op -> moments.add(op.settled()));
    moments.forEach(moment -> link(graph, moment, moments.higher(moment), REAL_TIME));
    for (Op op : ops) {
      link(graph, op, op.settled(), REAL_TIME);
      link(graph, moments.lower(op.start()), op, REAL_TIME);
    }
  }

  private static void link(
      Graph<Object, Edge> graph, @Nullable Object from, @Nullable Object to, String reason) {
    if (from != null && to != null && !from.equals(to)) {
      graph.addVertex(from);
      graph.addVertex(to);
      graph.addEdge(from, to, new Edge(from, to, reason));
    }
  }

  /** Gives the cycle's edges that leave operations. */
  private static List<Edge> shortCycle(Graph<Object, Edge> component) {
    Graph<Object, Edge> byOps =
        new AsWeightedGraph<>(component, edge -> edge.from() instanceof Op ? 1.0 : 0, false, false);
    return component.edgeSet().stream()
        .filter(edge -> !edge.reason().equals(REAL_TIME))
        .sorted(comparingInt(edge -> edge.reason().equals("did not see") ? 0 : 1))
        .limit(MAX_CYCLES_TRIED)
        .map(
            edge -> {
              List<Edge> cycle = new ArrayList<>(List.of(edge));
              DijkstraShortestPath.findPathBetween(byOps, edge.to(), edge.from())
                  .getEdgeList()
                  .stream()
                  .filter(step -> step.from() instanceof Op)
                  .forEach(cycle::add);
              return cycle;
            })
        .min(comparingInt(List::size))
        .orElseThrow();
  }

  private static Finding explain(List<Edge> cycle) {
    StringBuilder why = new StringBuilder("No serial order fits this cycle: ");
    Op[] ops = cycle.stream().map(Edge::from).toArray(Op[]::new);
    for (int index = 0; index < ops.length; index++) {
      why.append('(').append(ops[index].describe()).append(index == 0 ? ") " : "), which ");
      why.append(cycle.get(index).reason()).append(' ');
    }
    return Finding.invalid(NAME, why + "the first.", ops[0], ops);
  }
}
