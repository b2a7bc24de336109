package io.orrery.control;

import static io.orrery.model.OrreryException.badRequest;

import io.orrery.model.Provision;
import io.orrery.model.Throughputs;
import io.orrery.proto.api.Offer;
import io.orrery.proto.api.OfferOperation;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.Throughput;
import io.orrery.proto.catalog.Container;
import io.orrery.protocol.Observations;
import io.orrery.protocol.ReplicaSets;
import java.util.concurrent.TimeUnit;

/** Changes the throughput of a container or a database. */
final class OfferChanges {
  private final Catalog catalog;
  private final Draft draft;
  private final Observations observations;
  private final long timestamp;

  OfferChanges(Catalog catalog, Draft draft, Observations observations, long nowMillis) {
    this.catalog = catalog;
    this.draft = draft;
    this.observations = observations;
    timestamp = TimeUnit.MILLISECONDS.toSeconds(nowMillis);
  }

  /** Returns the offer as it will be. Only a replace changes it. */
  Offer carryOut(Target target, OfferOperation operation) {
    Provision provision = Provisions.require(catalog, target, operation.getRid());
    long bytes =
        Provisions.containers(catalog, provision)
            .flatMap(container -> container.getPartitionsList().stream())
            .flatMap(
                partition ->
                    ReplicaSets.in(partition, catalog.topology().getWriteRegion())
                        .flatMap(observations::report)
                        .stream())
            .mapToLong(reported -> reported.report().getBytes())
            .sum();
    Throughput next = operation.hasReplace() ? operation.getReplace() : provision.throughput();
    int peak = Math.max(provision.peak(), next.getRequestUnits());
    int floor = Throughputs.floor(next.getMode(), peak, bytes);
    if (operation.hasReplace()) {
      ResourceChanges.requireMatch(operation.getIfMatch(), provision.etag());
      if (!Throughputs.isProvisioned(next)) {
        throw badRequest("Throughput can be changed only to manual or autoscale.");
      }
      Throughputs.check(next);
      if (next.getRequestUnits() < floor) {
        throw badRequest(
            "After a peak of %d RU/s, and with what is stored, the throughput must be at least %d."
                .formatted(peak, floor));
      }
      record(provision, next, peak);
    }
    return Offer.newBuilder().setThroughput(next).setMinimum(floor).build();
  }

  private void record(Provision provision, Throughput next, int peak) {
    long version = draft.change().getVersion();
    Container container = provision.container();
    if (container != null) {
      draft
          .change()
          .addContainers(
              container.toBuilder()
                  .setThroughput(next)
                  .setPeakRequestUnits(peak)
                  .setVersion(version)
                  .setTimestamp(timestamp));
    } else {
      draft
          .change()
          .addDatabases(
              provision.database().toBuilder()
                  .setThroughput(next)
                  .setPeakRequestUnits(peak)
                  .setVersion(version)
                  .setTimestamp(timestamp));
    }
  }
}
