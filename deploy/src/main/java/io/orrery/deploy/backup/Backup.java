package io.orrery.deploy.backup;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.orrery.client.BackupCalls;
import io.orrery.client.OrreryClient;
import io.orrery.client.OrreryException;
import io.orrery.proto.api.ExportCursor;
import io.orrery.proto.api.ExportPage;
import io.orrery.proto.manifest.Layer;
import io.orrery.proto.manifest.Manifest;
import io.orrery.proto.manifest.Part;
import io.orrery.proto.manifest.SavedContainer;
import io.orrery.proto.manifest.SavedDatabase;
import io.orrery.proto.manifest.Segment;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one backup: of each container, what has changed since the last one, or else all of it. */
public final class Backup {
  /**
   * What a backup added to its folder.
   *
   * @param whole how many of the containers were read whole
   * @param items of those
   * @param changes of the others
   */
  public record Summary(
      int backup,
      int containers,
      int whole,
      long items,
      long changes,
      long bytes,
      double seconds) {}

  private static final int SEGMENT_BYTES = 16 << 20;
  private static final int MOST_LAYERS = 200;
  private static final int ATTEMPTS = 3;

  private final BackupCalls calls;
  private final BackupFolder folder;
  private final Consumer<String> log;
  private int containers;
  private int whole;
  private long items;
  private long changes;

  public Backup(OrreryClient client, BackupFolder folder, Consumer<String> log) {
    calls = client.admin().backups();
    this.folder = folder;
    this.log = log;
  }

  /**
   * Call it once.
   *
   * @param full whether to build on no earlier backup
   * @param keep how many of the latest backups the folder is then to hold
   */
  public Summary take(boolean full, int keep) throws IOException, InterruptedException {
    long startedAt = System.nanoTime();
    Manifest.Builder manifest =
        Manifest.newBuilder()
            .setFormat(BackupFolder.FORMAT)
            .setStartedMillis(System.currentTimeMillis());
    Export export = new Export(calls, calls.plan().execute());
    try (BackupFolder.Draft draft = folder.begin()) {
      manifest.setAccountId(export.accountId()).setNumber(draft.number());
      Map<Integer, SavedContainer> earlier = earlier(export.accountId());
      for (SavedDatabase database : export.databases()) {
        SavedDatabase.Builder saved = database.toBuilder().clearContainers();
        for (SavedContainer container : database.getContainersList()) {
          String name = database.getDatabase().getId() + "/" + container.getContainer().getId();
          SavedContainer base = full ? null : earlier.get(container.getContainer().getNumber());
          save(
                  name,
                  container,
                  base != null && isWorthBuildingOn(name, base) ? base : null,
                  export,
                  draft)
              .ifPresent(saved::addContainers);
        }
        manifest.addDatabases(saved);
      }
      draft.commit(manifest.build());
      draft.prune(keep);
      long bytes =
          bytes(
              BackupFolder.segments(manifest.build())
                  .filter(segment -> segment.getBackup() == draft.number()));
      return new Summary(
          draft.number(),
          containers,
          whole,
          items,
          changes,
          bytes,
          (System.nanoTime() - startedAt) / 1e9);
    }
  }

  /** By number, the containers of the latest backup that can be read. */
  private Map<Integer, SavedContainer> earlier(String accountId) throws IOException {
    for (int number : Lists.reverse(folder.numbers())) {
      Manifest manifest = folder.intact(number).orElse(null);
      if (manifest == null) {
        log.accept("Backup " + number + " has no intact manifest, so nothing is built on it");
        continue;
      }
      // Otherwise the backups of an empty replacement would soon push out those of a lost cluster.
      if (!manifest.getAccountId().equals(accountId)) {
        throw new IOException(
            "The folder holds the backups of another cluster; give this one its own");
      }
      return manifest.getDatabasesList().stream()
          .flatMap(database -> database.getContainersList().stream())
          .collect(Collectors.toMap(saved -> saved.getContainer().getNumber(), saved -> saved));
    }
    return Map.of();
  }

  /** A restore replays every layer, so they may not outgrow the first by much. */
  private boolean isWorthBuildingOn(String name, SavedContainer base) {
    List<Layer> layers = base.getLayersList();
    if (!BackupFolder.segments(layers).allMatch(folder::isPresent)) {
      log.accept(
          name + " is read whole, since files of the earlier backups are missing or cut short");
      return false;
    }
    long first = bytes(BackupFolder.segments(layers.subList(0, 1)));
    return layers.size() < MOST_LAYERS
        && bytes(BackupFolder.segments(layers)) - first <= Math.max(first, SEGMENT_BYTES);
  }

  /** Empty if the container has been deleted meanwhile. */
  private Optional<SavedContainer> save(
      String name,
      SavedContainer described,
      @Nullable SavedContainer base,
      Export export,
      BackupFolder.Draft draft)
      throws IOException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        return Optional.of(read(described, attempt == 1 ? base : null, export, draft));
      } catch (OrreryException e) {
        if (e.status() == 404 && e.subStatus() == 1003) {
          log.accept(name + " has been deleted, and is left out");
          return Optional.empty();
        }
        if (e.subStatus() != BackupCalls.POINT_LOST || attempt == ATTEMPTS) {
          throw new IOException("Cannot back up " + name + ": " + e.getMessage(), e);
        }
        log.accept(name + " is read whole: " + e.getMessage());
      }
    }
  }

  private SavedContainer read(
      SavedContainer described,
      @Nullable SavedContainer base,
      Export export,
      BackupFolder.Draft draft)
      throws IOException, InterruptedException {
    SavedContainer.Builder saved = described.toBuilder();
    Layer.Builder layer = Layer.newBuilder();
    LongAdder count = new LongAdder();
    Workers.run(
        base == null ? export.cursors(described.getContainer()) : base.getNextList(),
        cursor -> {
          PartWriter part = new PartWriter(draft, count);
          List<ExportCursor> next = export.read(cursor, part::add);
          part.flush();
          synchronized (saved) {
            saved.addAllNext(next);
            layer.addParts(part.written);
          }
        });
    containers++;
    if (base == null) {
      whole++;
      items += count.sum();
      return saved.addLayers(layer).build();
    }
    changes += count.sum();
    saved.addAllLayers(base.getLayersList());
    return (count.sum() == 0 ? saved : saved.addLayers(layer)).build();
  }

  private static long bytes(Stream<Segment> segments) {
    return segments.mapToLong(Segment::getBytes).sum();
  }

  /** Gathers pages into files. */
  private static final class PartWriter {
    final Part.Builder written = Part.newBuilder();
    private final BackupFolder.Draft draft;
    private final LongAdder count;
    private ByteString waiting = ByteString.EMPTY;

    PartWriter(BackupFolder.Draft draft, LongAdder count) {
      this.draft = draft;
      this.count = count;
    }

    void add(ExportPage page) throws IOException {
      count.add(page.getCount());
      waiting = waiting.concat(page.getItems());
      if (waiting.size() >= SEGMENT_BYTES) {
        flush();
      }
    }

    void flush() throws IOException {
      if (!waiting.isEmpty()) {
        written.addSegments(draft.add(waiting));
        waiting = ByteString.EMPTY;
      }
    }
  }
}
