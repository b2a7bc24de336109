package io.orrery.deploy.copy;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import io.orrery.client.Capacity;
import io.orrery.client.Container;
import io.orrery.client.ContainerSpec;
import io.orrery.client.Database;
import io.orrery.client.Item;
import io.orrery.client.Key;
import io.orrery.client.OrreryException;
import io.orrery.client.Patch;
import io.orrery.client.Session;
import io.orrery.deploy.copy.Bookmark.Phase;
import java.time.Instant;
import java.util.UUID;

/**
 * A copy's one item in the container {@code orrery-copies}, beside the target. The run that opened
 * it last owns it, and any other ends when it next saves.
 */
final class CopyState {
  private static final String CONTAINER = "orrery-copies";
  private static final int FORMAT = 1;

  /**
   * The item. Its id is the target's _rid, and {@code source} is the source's.
   *
   * @param disturbed a run that has been replaced may have written over its successor
   */
  record Stored(
      String id,
      int format,
      String source,
      String keyRule,
      String runner,
      boolean disturbed,
      Bookmark bookmark) {}

  private final Database database;
  private final String id;
  private final String runner = UUID.randomUUID().toString();
  private Bookmark bookmark = Bookmark.NEW;

  CopyState(Database database, String targetRid) {
    this.database = database;
    this.id = targetRid;
  }

  /** Resumes the copy into the target, or begins one if {@code beforeFirstRun} does not throw. */
  void open(String sourceRid, CopyPlan plan, Runnable beforeFirstRun) {
    Stored found;
    try {
      found = touch().as(Stored.class);
    } catch (OrreryException e) {
      if (e.status() != 404) {
        throw e;
      }
      beforeFirstRun.run();
      database
          .createContainerIfAbsent(
              ContainerSpec.of(CONTAINER, "/id").withCapacity(Capacity.SERVERLESS))
          .execute();
      found = new Stored(id, FORMAT, sourceRid, plan.keyRule(), runner, false, Bookmark.NEW);
      container().create(found).execute();
    }
    checkState(found.format() == FORMAT, "This copy was begun by a newer Orrery.");
    checkArgument(
        found.source().equals(sourceRid),
        "%s is a copy of another container than the present %s.",
        plan.targetName(),
        plan.sourceName());
    checkArgument(
        found.keyRule().equals(plan.keyRule()),
        "The copy into %s was begun with %s.",
        plan.targetName(),
        found.keyRule());
    adopt(patch(Patch.create().set("/runner", runner)));
  }

  Bookmark bookmark() {
    return bookmark;
  }

  /** The cluster's time, to the second. */
  Instant clock() {
    return Instant.ofEpochSecond(touch().tree().path("_ts").asLong());
  }

  /** Saves progress that follows writes to the target. The bookmark may then call for a pass. */
  void save(Bookmark next) {
    if (!trySave(next)) {
      patch(Patch.create().set("/disturbed", true));
      throw replaced();
    }
  }

  /** Saves a bookmark that follows no write, and so shows that this run may still write. */
  void confirm(Bookmark next) {
    if (!trySave(next)) {
      throw replaced();
    }
  }

  private boolean trySave(Bookmark next) {
    try {
      adopt(patch(Patch.create().set("/bookmark", next).onlyIf(owned())));
      return true;
    } catch (OrreryException e) {
      if (e.status() != 412) {
        throw e;
      }
      return false;
    }
  }

  private void adopt(Stored stored) {
    bookmark = stored.bookmark();
    if (stored.disturbed()) {
      Patch again = Patch.create().set("/bookmark", bookmark.at(Phase.BEGIN, ""));
      bookmark = patch(again.set("/disturbed", false).onlyIf(owned())).bookmark();
    }
  }

  /** Unlike a read, a write sees the latest version at every consistency level. */
  private Item touch() {
    return container()
        .patch(id, Key.of(id), Patch.create().increment("/format", 0))
        .execute()
        .item();
  }

  private Stored patch(Patch patch) {
    return container().patch(id, Key.of(id), patch).execute().item().as(Stored.class);
  }

  /** A bookmark that a failover set back is as good as any, so it needs no session. */
  private Container container() {
    return database.container(CONTAINER).inSession(new Session());
  }

  private String owned() {
    return "from c where c.runner = '" + runner + "'";
  }

  private static IllegalStateException replaced() {
    return new IllegalStateException("Another 'orrery copy' has taken over this copy.");
  }
}
