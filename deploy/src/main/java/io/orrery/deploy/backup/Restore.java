package io.orrery.deploy.backup;

import io.orrery.client.BackupCalls;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Database;
import io.orrery.client.OrreryClient;
import io.orrery.client.OrreryException;
import io.orrery.proto.Messages;
import io.orrery.proto.api.SavedItems;
import io.orrery.proto.manifest.Layer;
import io.orrery.proto.manifest.Manifest;
import io.orrery.proto.manifest.Part;
import io.orrery.proto.manifest.SavedContainer;
import io.orrery.proto.manifest.SavedDatabase;
import io.orrery.proto.manifest.Segment;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes new containers from a backup, or from the cluster's own past. They are filled under passing
 * names and get their own at the end, so that nobody takes half a container for a whole one, and a
 * restore that was stopped can simply be run again.
 */
public final class Restore {
  /**
   * What was made.
   *
   * @param containers each as DATABASE/CONTAINER
   * @param changes of later backups, applied on top of the items
   */
  public record Summary(List<String> containers, long items, long changes, double seconds) {}

  private static final int CALL_BYTES = 900 << 10;
  private static final int CALL_ITEMS = 1000;

  private interface Source {
    void fill(Container begun, SavedContainer saved) throws IOException, InterruptedException;
  }

  private final OrreryClient client;
  private final BackupCalls calls;
  private final Selection selection;
  private final Consumer<String> log;
  private final long startedAt = System.nanoTime();
  private final LongAdder items = new LongAdder();
  private final LongAdder changes = new LongAdder();

  /** It serves for one restore. */
  public Restore(OrreryClient client, Selection selection, Consumer<String> log) {
    this.client = client;
    this.selection = selection;
    this.log = log;
    calls = client.admin().backups();
  }

  /** From the latest backup, unless a number is given. */
  public Summary from(BackupFolder folder, @Nullable Integer number)
      throws IOException, InterruptedException {
    Manifest manifest = folder.verified(number);
    log.accept(
        "Backup "
            + manifest.getNumber()
            + ", of "
            + Instant.ofEpochMilli(manifest.getStartedMillis())
            + ", is intact");
    return run(
        selection.from(manifest.getDatabasesList()),
        (begun, saved) -> replay(folder, saved.getLayersList(), begun));
  }

  /** The selection must name a container. With null for the time, its last state is restored. */
  public Summary at(@Nullable Instant time) throws IOException, InterruptedException {
    Container source =
        client.container(
            Objects.requireNonNull(selection.database()),
            Objects.requireNonNull(selection.container()));
    Export export = new Export(calls, calls.plan(source, time).execute());
    return run(
        export.databases(),
        (begun, saved) ->
            Workers.run(
                export.cursors(saved.getContainer()),
                cursor ->
                    export.read(
                        cursor,
                        page -> write(begun, SavedItems.parseFrom(page.getItems()), items))));
  }

  private Summary run(List<SavedDatabase> databases, Source source)
      throws IOException, InterruptedException {
    databases.forEach(this::requireFreeIds);
    Map<String, Container> unfinished = new LinkedHashMap<>();
    try {
      for (SavedDatabase saved : databases) {
        Database database = Definitions.createIfAbsent(client, saved.getDatabase());
        Grants grants = new Grants(database, saved.getUsersList());
        if (selection.container() == null) {
          grants.createUsers();
        }
        for (SavedContainer container : saved.getContainersList()) {
          String id = selection.idOf(container);
          ContainerSpec spec =
              Definitions.spec(
                  "restoring-" + UUID.randomUUID(),
                  container.getContainer(),
                  selection.withoutTtl());
          Container begun = calls.begin(database, spec, id).execute();
          unfinished.put(database.id() + "/" + id, begun);
          if (Definitions.expiresItems(spec)) {
            log.accept(
                "Items of "
                    + id
                    + " that have outlived their time to live expire at once; --without-ttl keeps them");
          }
          Definitions.addScripts(begun, container.getContainer());
          grants.grant(container.getContainer().getNumber(), begun, id);
          source.fill(begun, container);
        }
      }
      List<String> names = List.copyOf(unfinished.keySet());
      for (String name : names) {
        calls.finish(Objects.requireNonNull(unfinished.get(name))).execute();
        unfinished.remove(name);
      }
      return new Summary(names, items.sum(), changes.sum(), (System.nanoTime() - startedAt) / 1e9);
    } finally {
      discard(unfinished.values());
    }
  }

  private void requireFreeIds(SavedDatabase saved) {
    for (SavedContainer container : saved.getContainersList()) {
      String database = saved.getDatabase().getId();
      String id = selection.idOf(container);
      try {
        client.container(database, id).describe().execute();
      } catch (OrreryException e) {
        if (e.status() == 404) {
          continue;
        }
        throw e;
      }
      throw new IllegalStateException(
          "%s/%s exists, and a restore never overwrites; delete it, or give --database, --container and --as"
              .formatted(database, id));
    }
  }

  /** The first layer has each item once, so its files may go in any order. */
  private void replay(BackupFolder folder, List<Layer> layers, Container begun)
      throws IOException, InterruptedException {
    Workers.run(
        BackupFolder.segments(layers.subList(0, 1)).toList(),
        segment ->
            write(begun, Messages.parseSharing(SavedItems.parser(), folder.read(segment)), items));
    for (Layer layer : layers.subList(1, layers.size())) {
      Workers.run(
          layer.getPartsList(),
          (Part part) -> {
            for (Segment segment : part.getSegmentsList()) {
              write(
                  begun, Messages.parseSharing(SavedItems.parser(), folder.read(segment)), changes);
            }
          });
    }
  }

  private void write(Container begun, SavedItems saved, LongAdder count) {
    int window = CALL_ITEMS;
    for (int from = 0; from < saved.getItemsCount(); ) {
      int to = from + 1;
      long bytes = saved.getItems(from).getSerializedSize();
      while (to < saved.getItemsCount()
          && to - from < window
          && (bytes += saved.getItems(to).getSerializedSize()) < CALL_BYTES) {
        to++;
      }
      int taken = calls.write(begun, saved.getItemsList().subList(from, to)).execute();
      // A call ends where a partition does. With many, most of a full one would be sent for
      // nothing.
      window = Math.min(CALL_ITEMS, 2 * taken + 16);
      from += taken;
      count.add(taken);
    }
  }

  private void discard(Collection<Container> unfinished) {
    try {
      for (Container container : unfinished) {
        container.drop().timeout(Duration.ofSeconds(10)).execute();
      }
    } catch (OrreryException e) {
      log.accept("Containers named restoring-... may be left; the next restore replaces them");
    }
  }
}
