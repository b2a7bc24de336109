package io.orrery.chaos.store;

import io.orrery.chaos.cluster.Cluster;
import io.orrery.chaos.history.Outcome;
import io.orrery.client.Batch;
import io.orrery.client.ChangeFeed;
import io.orrery.client.ChangePage;
import io.orrery.client.ClusterFile;
import io.orrery.client.Container;
import io.orrery.client.DataFeed;
import io.orrery.client.ItemResponse;
import io.orrery.client.Key;
import io.orrery.client.OrreryClient;
import io.orrery.client.OrreryException;
import io.orrery.client.Patch;
import io.orrery.client.ProcedureRun;
import io.orrery.client.Read;
import io.orrery.client.Script;
import io.orrery.client.Session;
import io.orrery.client.SessionLostException;
import io.orrery.client.Write;
import io.orrery.client.WriteOperation;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Orrery's own Java client. */
public final class OrreryStore implements Store {
  private static final Duration FEED_WAIT = Duration.ofMillis(100);

  /** A client that knows only one node of its region. */
  private record Door(OrreryClient client, String region) {}

  private final OrreryClient client;
  private final Map<String, Door> doors = new HashMap<>();
  private final Map<Integer, Container> sessions = new ConcurrentHashMap<>();

  public OrreryStore(Cluster cluster) {
    ClusterFile file = cluster.file();
    client = OrreryClient.builder(file).timeout(TIMEOUT).build();
    for (Map.Entry<String, String> door : cluster.sideDoors().entrySet()) {
      ClusterFile direct =
          new ClusterFile(door.getValue(), file.key(), file.caCertificate(), List.of());
      doors.put(
          door.getKey(),
          new Door(
              OrreryClient.builder(direct).timeout(TIMEOUT).build(),
              cluster.topology().regionOf(door.getKey()).name()));
    }
  }

  @Override
  public Reply call(Call call) {
    Door door = doors.get(call.region());
    return door == null ? call(client, call) : call(door.client(), call.in(door.region()));
  }

  private Reply call(OrreryClient through, Call call) {
    Container container =
        sessions.computeIfAbsent(
            call.session(), id -> through.container(DATABASE, CONTAINER).inSession(new Session()));
    Document document = call.document();
    Key key = Key.of(document.partition());
    try {
      return switch (call.kind()) {
        case READ -> read(container.read(document.id(), key), call);
        case READ_ALL -> readAll(container.items().key(key), call);
        case READ_ACCOUNTS -> readAll(container.query(Transfer.BALANCES).key(key), call);
        case READ_CHANGES -> readChanges(container.changes().key(key), call);
        case CREATE -> write(container.create(document), call);
        case UPSERT -> write(container.upsert(document), call);
        case REPLACE -> write(container.replace(document.id(), document), call);
        case TRANSFER_BY_REPLACE, TRANSFER_BY_PATCH -> transfer(container, key, call);
        case TRANSFER_BY_PROCEDURE -> {
          Object[] arguments = Transfer.of(document.value()).arguments(document);
          ProcedureRun run = container.runProcedure(Transfer.PROCEDURE, key, arguments);
          yield Reply.ok(List.of(), aimed(run, call).execute().region());
        }
        case INSTALL_PROCEDURE -> {
          container
              .scripts()
              .upsert(Script.procedure(Transfer.PROCEDURE, Transfer.PROCEDURE_BODY))
              .execute();
          yield Reply.ok(List.of(), "");
        }
      };
    } catch (OrreryException e) {
      boolean lost = e instanceof SessionLostException;
      if (lost) {
        sessions.remove(call.session());
      }
      if (!e.outcomeUnknown() && Reply.reportsOnItem(e.status(), e.subStatus())) {
        return Reply.aboutItem(call, e.status(), call.kind().writes() ? "" : call.region());
      }
      Outcome outcome = e.outcomeUnknown() ? Outcome.UNKNOWN : Outcome.FAILED;
      return Reply.problem(outcome, call.region(), String.valueOf(e.getMessage()), lost);
    }
  }

  private static Reply read(Read read, Call call) {
    return reply(read.region(call.region()).execute());
  }

  private static Reply readAll(DataFeed<?> feed, Call call) {
    var page = feed.region(call.region()).pageSize(-1).firstPage().execute();
    return Reply.snapshot(
        page.items().stream().map(item -> item.as(Document.class)).toList(),
        page.hasMore(),
        page.region());
  }

  private static Reply readChanges(ChangeFeed feed, Call call) {
    ChangePage page =
        feed.allVersionsAndDeletes()
            .region(call.region())
            .waitUpTo(FEED_WAIT)
            .page(call.continuation())
            .execute();
    List<Document> versions =
        page.changes().stream()
            .map(change -> change.current().orElseThrow().as(Document.class))
            .toList();
    return Reply.changes(versions, page.region(), page.continuation());
  }

  /** The receipt comes first, so that an account that refuses has something to undo. */
  private static Reply transfer(Container container, Key key, Call call) {
    Transfer transfer = Transfer.of(call.document().value());
    Batch batch = container.batch(key).add(container.create(call.document()));
    for (Document account : call.accounts()) {
      String etag = account.etag();
      if (call.kind() == Call.Kind.TRANSFER_BY_PATCH) {
        Patch credit = Patch.create().increment("/balance", transfer.effectOn(account.id()));
        batch.add(container.patch(account.id(), key, credit.set("/value", transfer.value())));
      } else if (etag == null) {
        batch.add(container.create(account));
      } else {
        batch.add(container.replace(account.id(), account).ifMatch(etag));
      }
    }
    return reply(aimed(batch, call).execute().get(0));
  }

  private static <S extends WriteOperation<?, S>> S aimed(S write, Call call) {
    return call.region().isEmpty() ? write : write.region(call.region());
  }

  private static Reply write(Write write, Call call) {
    String etag = call.document().etag();
    if (etag != null) {
      write.ifMatch(etag);
    }
    return reply(aimed(write, call).execute());
  }

  private static Reply reply(ItemResponse response) {
    return Reply.ok(List.of(response.item().as(Document.class)), response.region());
  }

  @Override
  public void close() {
    client.close();
    doors.values().forEach(door -> door.client().close());
  }
}
