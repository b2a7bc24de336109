package io.orrery.deploy.backup;

import io.orrery.client.BackupCalls;
import io.orrery.proto.api.ExportCursor;
import io.orrery.proto.api.ExportPage;
import io.orrery.proto.api.ExportPlan;
import io.orrery.proto.catalog.CatalogChange;
import io.orrery.proto.catalog.Container;
import io.orrery.proto.catalog.Database;
import io.orrery.proto.manifest.SavedDatabase;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** What the cluster has said there is to read, and the reading of it. */
final class Export {
  private final BackupCalls calls;
  private final ExportPlan plan;
  private final CatalogChange catalog;

  Export(BackupCalls calls, ExportPlan plan) throws IOException {
    this.calls = calls;
    this.plan = plan;
    catalog = CatalogChange.parseFrom(plan.getCatalog());
  }

  String accountId() {
    return catalog.getAccountId();
  }

  /** Without any items. */
  List<SavedDatabase> databases() {
    List<SavedDatabase> databases = new ArrayList<>();
    for (Database database : catalog.getDatabasesList()) {
      SavedDatabase.Builder saved = SavedDatabase.newBuilder().setDatabase(database);
      catalog.getContainersList().stream()
          .filter(container -> container.getDatabase() == database.getNumber())
          .forEach(container -> saved.addContainersBuilder().setContainer(container));
      catalog.getUsersList().stream()
          .filter(user -> user.getDatabase() == database.getNumber())
          .forEach(saved::addUsers);
      databases.add(saved.build());
    }
    return databases;
  }

  List<ExportCursor> cursors(Container container) {
    return plan.getCursorsList().stream()
        .filter(cursor -> cursor.getContainer() == container.getNumber())
        .toList();
  }

  /**
   * Hands over each page of a cursor, in order, through any splits. Returns the cursors that would
   * read what changes afterwards.
   */
  List<ExportCursor> read(ExportCursor first, Workers.Job<ExportPage> sink) throws IOException {
    List<ExportCursor> later = new ArrayList<>();
    Deque<ExportCursor> open = new ArrayDeque<>(List.of(first));
    while (!open.isEmpty()) {
      ExportCursor cursor = open.pop();
      ExportPage page = calls.export(cursor).execute();
      sink.run(page);
      page.getNextList().forEach(open::push);
      if (page.getNextCount() == 0) {
        later.add(
            ExportCursor.newBuilder()
                .setDatabase(cursor.getDatabase())
                .setContainer(cursor.getContainer())
                .setStart(cursor.getStart())
                .setEnd(cursor.getEnd())
                .setSince(page.getAt())
                .build());
      }
    }
    return later;
  }
}
