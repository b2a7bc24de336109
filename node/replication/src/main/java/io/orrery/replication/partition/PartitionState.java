package io.orrery.replication.partition;

import com.google.protobuf.InvalidProtocolBufferException;
import io.orrery.proto.Messages;
import io.orrery.proto.api.ReplicaDigest;
import io.orrery.proto.log.Proposal;
import io.orrery.proto.log.StoredState;
import io.orrery.replication.Folders;
import io.orrery.replication.Mailbox;
import io.orrery.replication.NodeResources;
import io.orrery.replication.raft.ReplicatedState;
import io.orrery.storage.PendingDigest;
import io.orrery.storage.ReplicaStore;
import io.orrery.storage.StorageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A partition's RocksDB as the state of its Raft group. */
final class PartitionState implements ReplicatedState {
  private static final int KEPT_DIGESTS = 8;
  private static final long IDLE_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final int WORTH_FLUSHING_BYTES = 256 << 10;

  private final Path folder;
  private final NodeResources resources;
  private final Runnable onApplied;
  private final Consumer<Throwable> onFailure;
  private final Mailbox digester;
  private final ConcurrentNavigableMap<Long, ReplicaDigest> digests = new ConcurrentSkipListMap<>();
  private final AtomicLong unflushedBytes = new AtomicLong();
  private volatile ReplicaStore store;
  private long seenIndex;
  private long seenAt;

  PartitionState(
      Path replicaFolder,
      NodeResources resources,
      Runnable onApplied,
      Consumer<Throwable> onFailure)
      throws IOException {
    this.folder = Files.createDirectories(replicaFolder).resolve("data");
    this.resources = resources;
    this.onApplied = onApplied;
    this.onFailure = onFailure;
    digester = new Mailbox(resources.workers(), () -> {}, onFailure);
    store = open();
  }

  /** A checkpoint from the leader replaces it, and the one before then reports being closed. */
  ReplicaStore store() {
    return store;
  }

  ReplicaDigest digestAt(long lsn) {
    boolean passed = store.applied().getReplica().getLsn() >= lsn && digester.backlog() == 0;
    String problem =
        passed
            ? "the replica was restored from beyond the position, or held too many tentative writes"
            : "";
    return digests.getOrDefault(lsn, ReplicaDigest.newBuilder().setProblem(problem).build());
  }

  /**
   * When the shared write buffers fill, RocksDB flushes only the store being written. One that has
   * gone quiet would keep its part for ever, and leave the busy ones to flush in crumbs.
   */
  void flushIfIdle(long now) {
    if (appliedIndex() != seenIndex) {
      seenIndex = appliedIndex();
      seenAt = now;
    } else if (now - seenAt >= IDLE_NANOS && unflushedBytes.get() >= WORTH_FLUSHING_BYTES) {
      unflushedBytes.set(0);
      try {
        store.startFlush();
      } catch (StorageException e) {
        if (e.kind() != StorageException.Kind.CLOSED) {
          throw e;
        }
      }
    }
  }

  @Override
  public long appliedIndex() {
    return store.applied().getRaftIndex();
  }

  @Override
  public void apply(Entry entry, byte[] content) {
    try {
      store.apply(entry.term(), entry.index(), Messages.parseSharing(Proposal.parser(), content));
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
    unflushedBytes.addAndGet(content.length);
    onApplied.run();
  }

  @Override
  public Entry checkpoint(Path target) {
    store.changeLog().mergeSmallFiles();
    StoredState flushed = store.checkpoint(target);
    return new Entry(flushed.getRaftTerm(), flushed.getRaftIndex());
  }

  // A crash at any point leaves no store or a whole one, and the next start restores again.
  @Override
  public void restore(Path checkpoint) throws IOException {
    Path restored = folder.resolveSibling("data.new");
    Path replaced = folder.resolveSibling("data.old");
    Folders.delete(restored);
    Folders.delete(replaced);
    link(checkpoint, restored);
    store.close();
    Folders.move(folder, replaced);
    Folders.move(restored, folder);
    Folders.delete(replaced);
    store = open();
  }

  @Override
  public void close() {
    store.close();
  }

  /** Makes a durable copy of a closed store, sharing the files that never change. */
  static void link(Path store, Path copy) throws IOException {
    Files.createDirectories(copy);
    for (Path file : Folders.list(store)) {
      Path target = copy.resolve(file.getFileName());
      if (file.toString().endsWith(".sst")) {
        Files.createLink(target, file);
      } else if (!file.toString().endsWith(".md5")) {
        Files.copy(file, target);
      }
    }
    Folders.syncTree(copy);
  }

  private ReplicaStore open() {
    return new ReplicaStore(folder, resources.storage(), this::digestLater);
  }

  private void digestLater(PendingDigest pending) {
    if (digester.backlog() >= KEPT_DIGESTS) {
      pending.close();
      return;
    }
    digester.execute(
        () -> {
          try (pending) {
            digests.put(pending.lsn(), pending.compute());
          } catch (StorageException e) {
            if (e.kind() != StorageException.Kind.CLOSED) {
              onFailure.accept(e);
            }
          }
          while (digests.size() > KEPT_DIGESTS) {
            digests.pollFirstEntry();
          }
        });
  }
}
