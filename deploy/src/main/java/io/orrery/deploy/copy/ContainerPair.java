package io.orrery.deploy.copy;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import io.orrery.client.Container;
import io.orrery.client.ContainerInfo;
import io.orrery.client.OrreryClient;
import io.orrery.deploy.importer.Destination;

/** The two containers of a copy, and how an item gets from one to the other. */
record ContainerPair(
    Container source, String sourceRid, Container target, String targetRid, Mapping mapping) {

  /** Checks the plan, and only then creates the target if it is absent. */
  static ContainerPair open(OrreryClient client, CopyPlan plan) {
    checkArgument(
        !plan.sourceName().equals(plan.targetName()), "A container cannot be copied into itself.");
    Container source = client.container(plan.database(), plan.source());
    ContainerInfo from = source.describe().execute();
    Destination destination =
        Destination.find(client, plan.targetDatabase(), plan.target(), plan.keyPaths());
    Mapping mapping = new Mapping(from.keyPaths(), destination.keyPaths(), plan);
    Container target = destination.open();
    return new ContainerPair(
        source, from.rid(), target, target.describe().execute().rid(), mapping);
  }

  /** Requests name a container by its id, which another can take. */
  void checkSame() {
    checkState(
        source.describe().execute().rid().equals(sourceRid)
            && target.describe().execute().rid().equals(targetRid),
        "The source or the target was deleted and created again during the copy.");
  }
}
