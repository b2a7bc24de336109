package io.orrery.control;

import io.orrery.model.Containers;
import io.orrery.model.Databases;
import io.orrery.model.Limits;
import io.orrery.model.OrreryException;
import io.orrery.model.Scripts;
import io.orrery.model.Throughputs;
import io.orrery.proto.EffectiveKeys;
import io.orrery.proto.api.ResourceOperation;
import io.orrery.proto.api.ScriptKind;
import io.orrery.proto.api.ScriptOperation;
import io.orrery.proto.api.Target;
import io.orrery.proto.api.Throughput;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Database;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Region;
import io.orrery.proto.catalog.Script;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Turns a request on a database or a container into a change of the catalog, or refuses it. */
final class ResourceChanges {
  /** The whole catalog must fit in one frame between nodes. */
  private static final int MAX_CATALOG_BYTES = 4 << 20;

  private final Catalog catalog;
  private final Draft draft;
  private final long timestamp;
  private final long nowMillis;

  ResourceChanges(Catalog catalog, Draft draft, long nowMillis) {
    this.catalog = catalog;
    this.draft = draft;
    this.nowMillis = nowMillis;
    this.timestamp = TimeUnit.MILLISECONDS.toSeconds(nowMillis);
  }

  void database(Target target, ResourceOperation operation) {
    switch (operation.getKind()) {
      case CREATE -> createDatabase(operation);
      case DELETE -> {
        Database database = catalog.requireDatabase(target, false);
        requireMatch(operation.getIfMatch(), Databases.etag(database));
        draft.change().addDroppedDatabases(database.getNumber());
        catalog
            .containersOf(database)
            .forEach(c -> draft.change().addDroppedContainers(c.getNumber()));
      }
      default -> throw OrreryException.badRequest("A database can be created, read and deleted.");
    }
  }

  void container(Target target, ResourceOperation operation, Placement placement) {
    if (operation.getKind() == ResourceOperation.Kind.CREATE) {
      createContainer(catalog.requireDatabase(target, true), operation, placement);
      return;
    }
    Container current = catalog.requireContainer(target, false);
    requireMatch(operation.getIfMatch(), Containers.etag(current));
    switch (operation.getKind()) {
      case DELETE -> draft.change().addDroppedContainers(current.getNumber());
      case REPLACE -> {
        Container next = Containers.parse(operation.getBody());
        Containers.checkReplace(current, next);
        requireRoom(next.getSerializedSize() - current.getDefinition().size());
        put(current.toBuilder().setDefinition(next.getDefinition()));
      }
      default -> throw OrreryException.badRequest("That does not change a container.");
    }
  }

  void script(Target target, ScriptOperation asked) {
    Container container = catalog.requireContainer(target, true);
    ResourceOperation operation = asked.getOperation();
    ScriptKind kind = asked.getKind();
    List<Script> scripts = new ArrayList<>(container.getScriptsList());
    Script next =
        operation.getKind() == ResourceOperation.Kind.DELETE
            ? null
            : Scripts.parse(kind, operation.getBody());
    Script current =
        next != null && operation.getKind() == ResourceOperation.Kind.CREATE
            ? Scripts.find(container, kind, next.getId(), false).orElse(null)
            : Scripts.require(container, kind, asked.getId(), target.getByRid());
    if (current != null) {
      if (operation.getKind() == ResourceOperation.Kind.CREATE && !asked.getUpsert()) {
        throw OrreryException.conflict(
            "A %s with the id '%s' already exists.".formatted(Scripts.noun(kind), current.getId()));
      }
      if (next != null && !next.getId().equals(current.getId())) {
        throw OrreryException.badRequest("A replace cannot change a script's id.");
      }
      requireMatch(operation.getIfMatch(), Scripts.etag(current));
      scripts.remove(current);
    }
    if (next != null) {
      scripts.add(
          next.toBuilder()
              .setNumber(current == null ? Math.toIntExact(draft.newId()) : current.getNumber())
              .setVersion(draft.change().getVersion())
              .setTimestamp(timestamp)
              .build());
      scripts.sort(Comparator.comparing(Script::getNumber));
    }
    Container changed = container.toBuilder().clearScripts().addAllScripts(scripts).build();
    if (Scripts.all(changed, kind).size() > Limits.MAX_SCRIPTS
        || scripts.stream().mapToInt(Script::getSerializedSize).sum() > Limits.MAX_SCRIPT_BYTES) {
      throw OrreryException.forbidden(
          "A container may have %d scripts of each kind, and %d KB of them in all."
              .formatted(Limits.MAX_SCRIPTS, Limits.MAX_SCRIPT_BYTES >> 10));
    }
    requireRoom(changed.getSerializedSize() - container.getSerializedSize());
    put(changed.toBuilder());
  }

  void finishRestore(Target target) {
    Container container = catalog.requireContainer(target, false);
    if (container.getRestoresAs().isEmpty()) {
      throw OrreryException.badRequest("The container is not being restored.");
    }
    requireFree(catalog.databaseOf(container), container.getRestoresAs());
    put(
        Containers.renamed(container, container.getRestoresAs())
            .clearRestoresAs()
            .setCreatedMillis(nowMillis));
  }

  /** What an unfinished restore to the same id has left is of no more use. */
  private void beginRestore(Database database, Container.Builder container, String id) {
    requireFree(database, Containers.renamed(container.build(), id).getId());
    container.setRestoresAs(id);
    catalog.containersOf(database).stream()
        .filter(other -> other.getRestoresAs().equals(id))
        .forEach(other -> draft.change().addDroppedContainers(other.getNumber()));
  }

  private void requireFree(Database database, String id) {
    if (catalog.container(database, id) != null) {
      throw OrreryException.conflict("A container with the id '" + id + "' already exists.");
    }
  }

  private void createDatabase(ResourceOperation operation) {
    String id = Databases.parseId(operation.getBody());
    Throughputs.check(operation.getThroughput());
    if (catalog.database(id) != null) {
      throw OrreryException.conflict("A database with the id '" + id + "' already exists.");
    }
    requireRoom(id.length());
    draft
        .change()
        .addDatabases(
            Database.newBuilder()
                .setNumber(Math.toIntExact(draft.newId()))
                .setId(id)
                .setPeakRequestUnits(operation.getThroughput().getRequestUnits())
                .setThroughput(operation.getThroughput())
                .setVersion(draft.change().getVersion())
                .setTimestamp(timestamp));
  }

  private void createContainer(
      Database database, ResourceOperation operation, Placement placement) {
    Container.Builder container = Containers.parse(operation.getBody()).toBuilder();
    Throughputs.check(operation.getThroughput());
    requireFree(database, container.getId());
    if (!operation.getRestoresAs().isEmpty()) {
      beginRestore(database, container, operation.getRestoresAs());
    }
    Throughput throughput =
        Throughputs.ofNewContainer(operation.getThroughput(), database.getThroughput());
    if (Throughputs.isShared(throughput)
        && catalog.containersOf(database).stream()
                .filter(other -> Throughputs.isShared(other.getThroughput()))
                .filter(
                    other -> !draft.change().getDroppedContainersList().contains(other.getNumber()))
                .count()
            >= Throughputs.MAX_SHARERS) {
      throw OrreryException.badRequest(
          Throughputs.MAX_SHARERS
              + " containers share the database's throughput already. Give this one its own.");
    }
    container
        .setNumber(Math.toIntExact(draft.newId()))
        .setDatabase(database.getNumber())
        .setCreatedMillis(nowMillis)
        .setThroughput(throughput)
        .setPeakRequestUnits(throughput.getRequestUnits());
    List<String> bounds =
        EffectiveKeys.boundaries(container.getKeyScheme(), partitions(database, operation));
    for (int range = 0; range < bounds.size() - 1; range++) {
      Partition.Builder partition =
          Partition.newBuilder()
              .setId(draft.newId())
              .setRangeId(range)
              .setMinInclusive(bounds.get(range))
              .setMaxExclusive(bounds.get(range + 1))
              .setCreatedEpoch(catalog.topology().getEpoch());
      for (Region region : catalog.topology().getRegionsList()) {
        partition.addSets(placement.newSet(draft, region.getName()));
      }
      container.addPartitions(partition);
    }
    requireRoom(container.build().getSerializedSize());
    put(container);
  }

  /** Shared throughput is spread like autoscale's, whatever its mode. */
  private static int partitions(Database database, ResourceOperation operation) {
    return Throughputs.partitions(
        operation.getThroughput().getMode() != Throughput.Mode.UNSPECIFIED
            ? operation.getThroughput()
            : database.getThroughput().toBuilder().setMode(Throughput.Mode.AUTOSCALE).build());
  }

  private void put(Container.Builder container) {
    draft
        .change()
        .addContainers(container.setVersion(draft.change().getVersion()).setTimestamp(timestamp));
  }

  void requireRoom(int bytes) {
    if (catalog.whole().getSerializedSize() + bytes > MAX_CATALOG_BYTES) {
      throw OrreryException.forbidden("The account's catalog is full. Delete a container first.");
    }
  }

  static void requireMatch(String expected, String etag) {
    if (!expected.isEmpty() && !expected.equals("*") && !expected.equals(etag)) {
      throw OrreryException.preconditionFailed("The resource has changed since it was read.");
    }
  }
}
