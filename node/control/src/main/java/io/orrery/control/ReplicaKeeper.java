package io.orrery.control;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Database;
import io.orrery.proto.catalog.NodeInfo;
import io.orrery.proto.catalog.Partition;
import io.orrery.proto.catalog.Replica;
import io.orrery.proto.catalog.ReplicaSet;
import io.orrery.protocol.ReplicaSets;
import io.orrery.replication.Folders;
import io.orrery.replication.Monotonic;
import io.orrery.replication.partition.Fork;
import io.orrery.replication.partition.PartitionContext;
import io.orrery.replication.partition.PartitionReplica;
import io.orrery.replication.raft.Dismissed;
import io.orrery.replication.raft.HostedReplica;
import io.orrery.replication.raft.RaftReplica;
import io.orrery.storage.StorageException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps open the replicas that the catalog gives a node: creates them, reopens those that stop,
 * reports those that are lost, and deletes those that have been dropped. One thread reconciles.
 */
final class ReplicaKeeper {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaKeeper.class);
  private static final long REOPEN_NANOS = TimeUnit.SECONDS.toNanos(1);

  /**
   * A replica that fails this often, on a disk with room, without once running for long is lost.
   */
  private static final int MAX_FAILURES = 3;

  private static final long STABLE_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** These strike every replica of a node at once, and say nothing about its files. */
  private static final Pattern SHORTAGE =
      Pattern.compile("No space left|quota exceeded|Too many open files");

  /** The partition is null for the control plane's replica. */
  private record Assignment(Replica replica, ReplicaSet set, @Nullable Partition partition) {}

  private record Trouble(int failures, long at) {}

  private final NodeFolder folder;
  private final ControlContext control;
  private final PartitionContext partitions;
  private final DeletedContainers deleted;
  private final Map<Long, HostedReplica> open = new ConcurrentHashMap<>();
  private final Map<Long, CompletableFuture<Void>> closing = new HashMap<>();
  private final Map<Long, Trouble> troubles = new HashMap<>();
  private final Set<Long> lost = ConcurrentHashMap.newKeySet();
  private volatile Map<Long, PartitionReplica> byPartition = Map.of();
  private volatile @Nullable ControlReplica voter;
  private volatile boolean complete;
  private Map<Long, Assignment> assigned = Map.of();

  private Catalog reconciled = Catalog.EMPTY;
  private long sweptVersion;

  ReplicaKeeper(NodeFolder folder, ControlContext control, PartitionContext partitions)
      throws IOException {
    this.folder = folder;
    this.control = control;
    this.partitions = partitions;
    deleted = new DeletedContainers(folder.deleted(), control);
  }

  Map<Long, PartitionReplica> partitions() {
    return byPartition;
  }

  @Nullable ControlReplica voter() {
    return voter;
  }

  /** By serial, the version of the topology whose seal a replica holds a fork of. */
  Map<Long, Long> forks() {
    Map<Long, Long> forks = new HashMap<>();
    open.forEach(
        (serial, hosted) -> {
          if (hosted instanceof PartitionReplica replica && replica.forkedVersion() != 0) {
            forks.put(serial, replica.forkedVersion());
          }
        });
    return forks;
  }

  Set<Long> lostSerials() {
    return lost;
  }

  /** Whether every replica of the catalog last seen is open, or lost. */
  boolean complete() {
    return complete;
  }

  /** It reads the disk. */
  Census census() {
    return Census.take(byPartition.values(), lost.size(), folder, deleted.bytes(), control.raft());
  }

  void tick() {
    open.values().forEach(HostedReplica::tick);
  }

  boolean anyFailed() {
    return open.values().stream().anyMatch(replica -> replica.failure().isPresent());
  }

  void reconcile(Catalog catalog) throws IOException {
    if (catalog.version() != reconciled.version()) {
      Map<Long, Assignment> before = assigned;
      assigned = assignments(catalog);
      keepDeleted(before, catalog);
      reconciled = catalog;
      lost.retainAll(assigned.keySet());
      troubles.keySet().retainAll(assigned.keySet());
      publish();
    }
    closeStopped();
    long createdThrough = Math.max(folder.createdThrough(), catalog.nextId() - 1);
    for (Assignment assignment : assigned.values()) {
      long serial = assignment.replica().getSerial();
      if (!open.containsKey(serial) && !lost.contains(serial) && !tryToOpen(assignment)) {
        createdThrough = Math.min(createdThrough, Math.max(folder.createdThrough(), serial - 1));
      }
    }
    complete = open.size() + lost.size() >= assigned.size();
    sweep(catalog);
    deleted.sweep(sweptVersion);
    folder.save(catalog, createdThrough);
  }

  void close() {
    assigned = Map.of();
    publish();
    open.forEach((serial, replica) -> startClosing(serial, replica::close));
    closing.values().forEach(CompletableFuture::join);
    open.clear();
    deleted.close();
  }

  private Map<Long, Assignment> assignments(Catalog catalog) {
    Map<Long, Assignment> found = new TreeMap<>();
    collect(catalog.control(), null, found);
    for (Partition partition : catalog.partitions()) {
      partition.getSetsList().forEach(set -> collect(set, partition, found));
    }
    return found;
  }

  private void collect(ReplicaSet set, @Nullable Partition partition, Map<Long, Assignment> found) {
    NodeInfo self = control.network().self();
    for (Replica replica : ReplicaSets.all(set)) {
      if (replica.getNode().equals(self.getName())
          && replica.getIncarnation() == self.getIncarnation()) {
        found.put(replica.getSerial(), new Assignment(replica, set, partition));
      }
    }
  }

  // Ratis takes up to a second to close, which must not hold up the opening of other replicas.
  private void startClosing(long serial, Runnable close) {
    closing.put(
        serial,
        CompletableFuture.runAsync(close, control.raft().resources().workers())
            .exceptionally(
                failure -> {
                  LOG.error("replica {} on {} did not close cleanly", serial, name(), failure);
                  return null;
                }));
  }

  /** Closes the write region's replicas of deleted containers, once their data is set aside. */
  private void keepDeleted(Map<Long, Assignment> before, Catalog catalog) {
    Set<Integer> remaining =
        catalog.containers().stream().map(Container::getNumber).collect(Collectors.toSet());
    before.forEach(
        (serial, was) -> {
          Partition partition = was.partition();
          if (partition != null
              && !remaining.contains(reconciled.ownerOf(partition).getNumber())
              && was.set().getRegion().equals(catalog.topology().getWriteRegion())
              && open.remove(serial) instanceof PartitionReplica replica) {
            Container container = reconciled.ownerOf(partition);
            Database database = reconciled.databaseOf(container);
            startClosing(
                serial,
                () -> {
                  try (replica) {
                    deleted.keep(database, container, partition.getId(), replica.store());
                  }
                });
          }
        });
  }

  private void closeStopped() {
    closing.values().removeIf(CompletableFuture::isDone);
    for (Map.Entry<Long, HostedReplica> entry : List.copyOf(open.entrySet())) {
      long serial = entry.getKey();
      Optional<Throwable> failure = entry.getValue().failure();
      if (!assigned.containsKey(serial) || failure.isPresent()) {
        open.remove(serial);
        publish();
        startClosing(serial, entry.getValue()::close);
        if (assigned.containsKey(serial)) {
          noteFailure(serial, failure.orElseThrow());
        }
      }
    }
  }

  /** Returns false if the replica is to be tried again. */
  private boolean tryToOpen(Assignment assignment) {
    long serial = assignment.replica().getSerial();
    Path path = folder.replica(serial);
    Partition partition = assignment.partition();
    Trouble trouble = troubles.get(serial);
    boolean exists = RaftReplica.exists(path, assignment.set());
    long seed = exists ? 0 : assignment.replica().getSeed();
    if ((!exists && serial <= folder.createdThrough())
        || (seed != 0 && !Fork.existsIn(folder.replica(seed)))) {
      // Starting empty under the same identity could vote twice, or forget what was acknowledged.
      LOG.error("{} has lost the files of replica {}, which will be rebuilt", name(), serial);
      lost.add(serial);
      return true;
    }
    if (closing.containsKey(serial)
        || (trouble != null && Monotonic.now() - trouble.at() < REOPEN_NANOS)
        || (partition != null && control.raft().diskFull() && !exists)) {
      return false;
    }
    try {
      if (seed != 0) {
        Fork.plant(folder.replica(seed), path);
      }
      open.put(
          serial,
          partition == null
              ? new ControlReplica(control, path, assignment.replica())
              : new PartitionReplica(
                  partitions, path, partition, assignment.set(), assignment.replica()));
      if (!exists) {
        RaftReplica.syncFolders(path, assignment.set());
      }
    } catch (IOException | RuntimeException | LinkageError e) {
      noteFailure(serial, e);
    }
    publish();
    return open.containsKey(serial) || lost.contains(serial);
  }

  // A lost replica's files stay until its group has replaced it, so a wrong guess destroys nothing.
  private void noteFailure(long serial, Throwable cause) {
    long now = Monotonic.now();
    if (cause instanceof Dismissed) {
      // It is reopened all the same, until the catalog says that the group has done without it.
      troubles.put(serial, new Trouble(0, now));
      return;
    }
    Trouble before = troubles.get(serial);
    boolean again = before != null && now - before.at() < STABLE_NANOS;
    boolean excused = control.raft().diskFull() || saysNothingOfTheFiles(cause);
    int failures = excused ? 0 : again ? requireNonNull(before).failures() + 1 : 1;
    troubles.put(serial, new Trouble(failures, now));
    if (failures >= MAX_FAILURES || causedBy(cause, StorageException.Kind.CORRUPT)) {
      LOG.error(
          "replica {} on {} is damaged, and will be rebuilt if others survive",
          serial,
          name(),
          cause);
      lost.add(serial);
    } else if (!again || !excused) {
      LOG.warn(
          "replica {} on {} stopped and will be reopened: {}",
          serial,
          name(),
          Throwables.getRootCause(cause).toString());
    }
  }

  /** Whether the program or its machine is at fault, so that a rebuilt replica would fail too. */
  static boolean saysNothingOfTheFiles(Throwable failure) {
    return causedBy(failure, StorageException.Kind.NEWER_FORMAT)
        || Throwables.getCausalChain(failure).stream()
            .anyMatch(
                cause ->
                    cause instanceof VirtualMachineError
                        || cause instanceof LinkageError
                        || SHORTAGE.matcher(String.valueOf(cause.getMessage())).find());
  }

  private static boolean causedBy(Throwable failure, StorageException.Kind kind) {
    return Throwables.getCausalChain(failure).stream()
        .anyMatch(cause -> cause instanceof StorageException storage && storage.kind() == kind);
  }

  // A serial that this catalog has not reached may belong to a later one that was never saved.
  private void sweep(Catalog catalog) throws IOException {
    if (sweptVersion != catalog.version()) {
      boolean done = true;
      for (long serial : folder.serialsOnDisk()) {
        if (closing.containsKey(serial) || isNeededAsSeed(serial)) {
          done = false;
        } else if (serial < catalog.nextId() && !assigned.containsKey(serial)) {
          Folders.delete(folder.replica(serial));
        }
      }
      if (done) {
        sweptVersion = catalog.version();
      }
    }
  }

  /**
   * Where a node has a retiring replica and its replacement, the later serial is the one to use.
   */
  private void publish() {
    Map<Long, PartitionReplica> replicas = new HashMap<>();
    ControlReplica controlReplica = null;
    for (Assignment assignment : assigned.values()) {
      HostedReplica hosted = open.get(assignment.replica().getSerial());
      Partition partition = assignment.partition();
      if (hosted instanceof PartitionReplica replica && partition != null) {
        replica.place(partition);
        replicas.put(partition.getId(), replica);
      } else if (hosted instanceof ControlReplica replica) {
        controlReplica = replica;
      }
    }
    byPartition = replicas;
    voter = controlReplica;
  }

  private boolean isNeededAsSeed(long serial) {
    return assigned.values().stream()
        .map(Assignment::replica)
        .anyMatch(half -> half.getSeed() == serial && half.getSerial() > folder.createdThrough());
  }

  private String name() {
    return control.network().self().getName();
  }
}
