package io.orrery.control;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.supplyAsync;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.RemovalNotification;
import io.orrery.proto.api.ExportCursor;
import io.orrery.proto.api.ExportPage;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Database;
import io.orrery.proto.catalog.DeletedContainer;
import io.orrery.proto.log.ReplicaState;
import io.orrery.proto.peer.DeletedQuery;
import io.orrery.proto.peer.Frame;
import io.orrery.replication.Folders;
import io.orrery.replication.Monotonic;
import io.orrery.replication.NodeResources;
import io.orrery.storage.PendingDigest;
import io.orrery.storage.ReplicaStore;
import io.orrery.storage.StorageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the node's part of deleted containers for the retention time, as closed checkpoints, so
 * that they can be restored. They give way to live data: see {@link #sweep}.
 */
final class DeletedContainers {
  private static final Logger LOG = LoggerFactory.getLogger(DeletedContainers.class);
  private static final int FORMAT = 1;
  private static final int MOST_KEPT = 500;
  private static final int MOST_OPEN = 8;
  private static final long SETTLING_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final String RECORD = "record";

  /** All that stays in memory of one. */
  private record Kept(Path folder, long deletedMillis, long bytes) {}

  private final Path root;
  private final ControlContext context;
  private final Map<Path, Kept> kept = new HashMap<>();
  private final Cache<Path, ReplicaStore> open =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumSize(MOST_OPEN)
          .expireAfterAccess(Duration.ofSeconds(15))
          .removalListener(
              (RemovalNotification<Path, ReplicaStore> idle) ->
                  requireNonNull(idle.getValue()).close())
          .build();
  private boolean closed;
  private long settled;

  DeletedContainers(Path root, ControlContext context) throws IOException {
    this.root = root;
    this.context = context;
    for (Path folder : Folders.list(root)) {
      Optional<DeletedContainer> record = read(folder);
      if (record.isPresent()) {
        kept.put(folder, new Kept(folder, record.get().getDeletedMillis(), Census.bytesIn(folder)));
      } else {
        Folders.delete(folder);
      }
    }
    NodeResources resources = context.raft().resources();
    // A search may wait, so it keeps out of the readers' pool.
    context
        .network()
        .onCall(
            Frame.BodyCase.FIND_DELETED,
            (from, frame) ->
                supplyAsync(
                    () -> Frame.newBuilder().setDeleted(find(frame.getFindDeleted())),
                    resources.scripts()));
    context
        .network()
        .onCall(
            Frame.BodyCase.EXPORT_DELETED,
            (from, frame) ->
                supplyAsync(
                    () -> Frame.newBuilder().setExportPage(export(frame.getExportDeleted())),
                    resources.readers()));
  }

  /** Sets a partition aside, unless the container held nothing or the disk is full. */
  void keep(Database database, Container container, long partition, ReplicaStore store) {
    ReplicaState state = store.applied().getReplica();
    boolean empty =
        container.getPartitionsCount() == 1
            && container.getScriptsCount() == 0
            && state.getCount() == 0;
    if (empty
        || state.getCopyId() != 0
        || !container.getRestoresAs().isEmpty()
        || context.raft().diskFull()) {
      return;
    }
    Path draft = root.resolve(partition + ".new");
    try {
      Files.createDirectories(root);
      long lsn = store.checkpoint(draft).getReplica().getLsn();
      adopt(
          draft,
          partition,
          DeletedContainer.newBuilder()
              .setFormat(FORMAT)
              .setDatabase(database)
              .setContainer(container)
              .setDeletedMillis(context.clock().millis())
              .setRegion(context.network().self().getRegion())
              .putLsns(partition, lsn));
    } catch (IOException | StorageException e) {
      LOG.warn("the deleted container {} could not be kept: {}", container.getId(), e.toString());
    }
  }

  /**
   * Removes those past the retention time, and then the oldest, until they are few enough and take
   * no more than they leave free. One that is too large by itself goes first.
   *
   * @param settledVersion the catalog version up to which every deletion has been dealt with
   */
  synchronized void sweep(long settledVersion) throws IOException {
    settled = settledVersion;
    notifyAll();
    if (kept.isEmpty()) {
      return;
    }
    open.cleanUp();
    long oldest = context.clock().millis() - context.tuning().logRetention().toMillis();
    long bytes = bytes();
    long room = (root.toFile().getUsableSpace() + bytes - context.tuning().minFreeBytes()) / 2;
    Comparator<Kept> order =
        Comparator.comparing((Kept each) -> each.bytes() <= room)
            .thenComparing(Kept::deletedMillis);
    for (Kept each : kept.values().stream().sorted(order).toList()) {
      if (each.deletedMillis() >= oldest && bytes <= room && kept.size() <= MOST_KEPT) {
        break;
      }
      open.asMap().keySet().removeIf(store -> store.startsWith(each.folder()));
      Files.deleteIfExists(each.folder().resolve(RECORD));
      Folders.delete(each.folder());
      kept.remove(each.folder());
      bytes -= each.bytes();
    }
  }

  synchronized long bytes() {
    return kept.values().stream().mapToLong(Kept::bytes).sum();
  }

  synchronized void close() {
    closed = true;
    open.invalidateAll();
  }

  private synchronized void adopt(Path draft, long partition, DeletedContainer.Builder record)
      throws IOException {
    Path folder = Files.createDirectories(folderOf(record.getContainer().getNumber()));
    Path store = folder.resolve(Long.toString(partition));
    read(folder).ifPresent(earlier -> record.putAllLsns(earlier.getLsnsMap()));
    // There may be one already, if the node stopped before it had saved the catalog.
    if (Files.exists(store)) {
      Folders.delete(draft);
    } else {
      Folders.move(draft, store);
    }
    ChecksummedFile.write(folder.resolve(RECORD), record.build().toByteArray());
    Folders.sync(root);
    kept.put(folder, new Kept(folder, record.getDeletedMillis(), Census.bytesIn(folder)));
  }

  /** Empty if there is none. */
  private DeletedContainer find(DeletedQuery query) {
    try {
      awaitSettled(query.getCatalogVersion());
      DeletedContainer latest = DeletedContainer.getDefaultInstance();
      for (Path folder : Folders.list(root)) {
        DeletedContainer each = read(folder).orElse(latest);
        long created = each.getContainer().getCreatedMillis();
        if (each.getFormat() == FORMAT
            && each.getDatabase().getId().equals(query.getDatabase())
            && each.getContainer().getId().equals(query.getContainer())
            && created <= query.getAtMillis()
            && created >= latest.getContainer().getCreatedMillis()) {
          latest = each;
        }
      }
      return latest;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized void awaitSettled(long version) {
    long deadline = Monotonic.now() + SETTLING_NANOS;
    try {
      while (settled < version && Monotonic.now() < deadline) {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - Monotonic.now());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private ExportPage export(ExportCursor cursor) {
    ReplicaStore store = storeOf(cursor);
    return store == null
        ? ExportPage.newBuilder().setObstacle("The deleted container is no longer kept.").build()
        : store.records().export(cursor);
  }

  private synchronized @Nullable ReplicaStore storeOf(ExportCursor cursor) {
    Path folder = folderOf(cursor.getContainer()).resolve(Long.toString(cursor.getPartition()));
    // Opening a folder without a store in it would make an empty one.
    return closed || !Files.exists(folder.resolve("CURRENT"))
        ? null
        : open.asMap()
            .computeIfAbsent(
                folder,
                absent ->
                    new ReplicaStore(
                        folder, context.raft().resources().storage(), PendingDigest::close));
  }

  private Path folderOf(int container) {
    return root.resolve(Integer.toString(container));
  }

  private static Optional<DeletedContainer> read(Path folder) throws IOException {
    try {
      Optional<byte[]> record =
          Files.isDirectory(folder)
              ? ChecksummedFile.read(folder.resolve(RECORD))
              : Optional.empty();
      return record.isEmpty()
          ? Optional.empty()
          : Optional.of(DeletedContainer.parseFrom(record.get()));
    } catch (NoSuchFileException unfinished) {
      return Optional.empty();
    }
  }
}
