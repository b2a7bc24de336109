package io.orrery.replication.partition;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.orrery.proto.catalog.Topology;
import io.orrery.protocol.Splits;
import io.orrery.replication.Folders;
import io.orrery.replication.raft.RaftReplica;
import io.orrery.replication.raft.ReplicatedState;
import io.orrery.storage.ReplicaStore;
import io.orrery.storage.StorageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A sealed replica's store, set aside for the two halves of a split to start from. */
public final class Fork {
  private static final Logger LOG = LoggerFactory.getLogger(Fork.class);

  /**
   * A replica that joins a half later is then sent the checkpoint. Ratis takes term 0 for no entry.
   */
  private static final ReplicatedState.Entry START = new ReplicatedState.Entry(1, 1);

  private final Path folder;
  private final long partition;
  private final Supplier<ReplicaStore> store;
  private final PartitionContext context;
  private volatile long version;
  private volatile CompletableFuture<Void> work = completedFuture(null);
  private long attempted;
  private boolean mayExist;

  Fork(Path replicaFolder, long partition, Supplier<ReplicaStore> store, PartitionContext context) {
    folder = folderIn(replicaFolder);
    this.partition = partition;
    this.store = store;
    this.context = context;
    // One that was made before a restart may have been reported, and the split may be committed.
    mayExist = Files.exists(folder);
    attempted = mayExist ? context.authority().get().topology().getVersion() : 0;
  }

  public static boolean existsIn(Path replicaFolder) {
    return Files.exists(folderIn(replicaFolder));
  }

  /** Makes a parent's fork the first checkpoint of a replica that has not yet been opened. */
  public static void plant(Path parentFolder, Path halfFolder) throws IOException {
    Folders.delete(halfFolder);
    Path checkpoint = RaftReplica.checkpointFolder(halfFolder, START);
    PartitionState.link(folderIn(parentFolder), checkpoint);
    Folders.sync(requireNonNull(checkpoint.getParent()));
  }

  /** The version of the topology that sealed it, or zero. */
  long version() {
    return version;
  }

  /** Takes the latest topology under which the partition still exists. One thread calls it. */
  void advance(Topology latest) {
    Topology rule = store.get().applied().getReplica().getRule();
    if (!work.isDone()) {
      return;
    }
    if (Splits.seals(rule, partition)
        && rule.getVersion() >= latest.getVersion()
        && rule.getVersion() > attempted) {
      attempted = rule.getVersion();
      mayExist = true;
      start(() -> make(rule.getVersion()));
    } else if (mayExist
        && latest.getVersion() > attempted
        && !Splits.seals(latest, partition)
        && rule.getVersion() <= latest.getVersion()) {
      mayExist = false;
      version = 0;
      start(() -> Folders.delete(folder));
    }
  }

  void await() {
    work.join();
  }

  private static Path folderIn(Path replicaFolder) {
    return replicaFolder.resolve("fork");
  }

  private void make(long sealedIn) throws IOException {
    Path draft = folder.resolveSibling("fork.new");
    Folders.delete(draft);
    if (store.get().fork(draft, START.term(), START.index()).getRule().getVersion() == sealedIn) {
      Folders.syncTree(draft);
      version = 0;
      Folders.delete(folder);
      Folders.move(draft, folder);
      version = sealedIn;
      context.onProgress().run();
    }
  }

  private interface Task {
    void run() throws IOException;
  }

  private void start(Task task) {
    work =
        CompletableFuture.runAsync(
            () -> {
              try {
                task.run();
              } catch (IOException | StorageException e) {
                LOG.warn(
                    "partition {} could not be forked, so its split will be called off: {}",
                    partition,
                    e.toString());
              }
            },
            context.raft().resources().workers());
  }
}
