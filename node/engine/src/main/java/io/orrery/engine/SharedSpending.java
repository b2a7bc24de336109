package io.orrery.engine;

import io.orrery.control.ControlAgent;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.peer.Frame;
import io.orrery.proto.peer.Spending;
import io.orrery.replication.Monotonic;
import java.util.Collection;

/**
 * Any of a region's replicas may serve a read, so its nodes tell each other what they have spent.
 */
final class SharedSpending {
  private final ControlAgent agent;
  private final PartitionRoutes routes;

  SharedSpending(ControlAgent agent, PartitionRoutes routes) {
    this.agent = agent;
    this.routes = routes;
    agent
        .network()
        .onMessage(
            Frame.BodyCase.SPENDING,
            (from, frame) ->
                frame
                    .getSpending()
                    .getRequestUnitsMap()
                    .forEach(
                        (id, units) -> {
                          Budget budget = routes.budgets().get(id);
                          if (budget != null) {
                            budget.spentElsewhere(units, Monotonic.now());
                          }
                        }));
  }

  void tell(Collection<Long> budgets) {
    Spending.Builder spending = Spending.newBuilder();
    for (long id : budgets) {
      Budget budget = routes.budgets().get(id);
      double units = budget == null ? 0 : budget.takeUntold();
      if (units > 0) {
        spending.putRequestUnits(id, units);
      }
    }
    NodeInfo self = agent.network().self();
    if (spending.getRequestUnitsCount() > 0) {
      agent.cache().catalog().dataNodes(self.getRegion()).stream()
          .filter(node -> !node.getName().equals(self.getName()))
          .forEach(
              node ->
                  agent.network().send(node.getName(), Frame.newBuilder().setSpending(spending)));
    }
  }
}
